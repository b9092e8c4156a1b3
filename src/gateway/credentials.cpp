#include "gateway/credentials.hpp"

#include "base/crypto.hpp"
#include "base/text.hpp"

namespace davit::gateway {
namespace {

/// `user:password` from a Basic header, or empty text.
std::string basic_pair(std::string_view authorization) {
  const auto halves = cut(authorization, " ");
  return equals_ignoring_case(halves.before, "Basic") ? from_base64(halves.after).value_or("") : "";
}

}  // namespace

bool Credentials::accept(std::string_view authorization) const {
  return !password.empty() && secrets_equal(basic_pair(authorization), user + ":" + password);
}

bool Credentials::leak_through(std::string_view authorization) const {
  if (password.empty()) return false;
  // What `accept` would refuse as malformed still gives the password away.
  const auto token = trim(authorization.substr(authorization.find_first_of(" \t") + 1));
  std::string padded(token);
  padded.resize((padded.size() + 3) / 4 * 4, '=');
  const std::string decoded = from_base64(padded).value_or("");
  const auto is_password = [&](std::string_view text) {
    return secrets_equal(trim(text), password) ||
           secrets_equal(trim(cut(text, ":").after), password);
  };
  return is_password(token) || is_password(decoded);
}

}  // namespace davit::gateway
