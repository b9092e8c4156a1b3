#include "gateway/credentials.hpp"

#include "base/crypto.hpp"

namespace davit::gateway {
namespace {

// The kubelets bring a changed Secret to all pods in a minute or two.
constexpr Duration changeover = 10min;

/// `user:password` from a Basic header, or empty text.
std::string basic_pair(std::string_view authorization) {
  const auto halves = cut(authorization, " ");
  return equals_ignoring_case(halves.before, "Basic") ? from_base64(halves.after).value_or("") : "";
}

}  // namespace

void Credentials::change_password(std::string password, Instant now) {
  const auto before = passwords_.get();
  if (password == before->current) return;
  passwords_.replace({std::move(password), before->current, now + changeover});
}

Strings Credentials::recent_passwords(Instant now) const {
  const auto passwords = passwords_.get();
  Strings recent = {passwords->current};
  if (now < passwords->previous_until) recent.push_back(passwords->previous);
  std::erase(recent, "");
  return recent;
}

bool Credentials::accept(std::string_view authorization) const {
  const std::string password = passwords_.get()->current;
  return !password.empty() && secrets_equal(basic_pair(authorization), user_ + ":" + password);
}

bool Credentials::leak_through(std::string_view authorization) const {
  // What `accept` would refuse as malformed still gives the password away.
  const auto token = trim(authorization.substr(authorization.find_first_of(" \t") + 1));
  std::string padded(token);
  padded.resize((padded.size() + 3) / 4 * 4, '=');
  const std::string decoded = from_base64(padded).value_or("");
  return std::ranges::any_of(recent_passwords(Clock::now()), [&](const std::string& password) {
    const auto is_password = [&](std::string_view text) {
      return secrets_equal(trim(text), password) ||
             secrets_equal(trim(cut(text, ":").after), password);
    };
    return is_password(token) || is_password(decoded);
  });
}

}  // namespace davit::gateway
