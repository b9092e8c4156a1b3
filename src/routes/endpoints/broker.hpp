#pragma once

#include "base/files.hpp"

namespace davit::routes {

/// How to reach a message broker, and log in to it.
struct BrokerAccess {
  std::string url;
  std::string user;
  std::string password;
  Path authority;  // A PEM file. Without one, the system's are trusted.
};

}  // namespace davit::routes
