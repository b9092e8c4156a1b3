#pragma once

#include <string>
#include <string_view>

namespace davit::gateway {

/// The user and password of the management API.
struct Credentials {
  std::string user = "admin";
  std::string password;

  bool accept(std::string_view authorization) const;
  /// True if the header holds the password at all, and so must not reach a function.
  bool leak_through(std::string_view authorization) const;
};

}  // namespace davit::gateway
