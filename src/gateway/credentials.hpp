#pragma once

#include "base/replaceable.hpp"
#include "base/text.hpp"
#include "base/time.hpp"

namespace davit::gateway {

/// The user and password of the management API. A change of password reaches every copy.
class Credentials {
 public:
  Credentials() : Credentials("admin", "") {}
  Credentials(std::string user, std::string password)
      : user_(std::move(user)), passwords_({.current = std::move(password)}) {}

  const std::string& user() const { return user_; }
  void change_password(std::string password, Instant now);
  /// The password, and for a while after a change the one before, which other gateways still have.
  Strings recent_passwords(Instant now) const;

  bool accept(std::string_view authorization) const;
  /// True if the header holds a recent password at all, and so must not reach a function.
  bool leak_through(std::string_view authorization) const;

 private:
  struct Passwords {
    std::string current;
    std::string previous;
    Instant previous_until;
  };

  std::string user_;
  Replaceable<Passwords> passwords_;
};

}  // namespace davit::gateway
