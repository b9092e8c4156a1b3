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
  return secrets_equal(basic_pair(authorization), user + ":" + password);
}

bool Credentials::leak_through(std::string_view authorization) const {
  return secrets_equal(cut(basic_pair(authorization), ":").after, password) ||
         secrets_equal(trim(cut(authorization, " ").after), password);
}

}  // namespace davit::gateway
