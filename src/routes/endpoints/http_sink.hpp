#pragma once

#include "net/http/client.hpp"
#include "routes/endpoint.hpp"

namespace davit::routes {

/// Makes the sinks for `http`, `https` and `function`. Those for one server share its connections.
class HttpSinks {
 public:
  Result<std::shared_ptr<Sink>> make(const dsl::Endpoint& endpoint);

 private:
  std::map<std::string, std::weak_ptr<http::Client>> clients_;
};

}  // namespace davit::routes
