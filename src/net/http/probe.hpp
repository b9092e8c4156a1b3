#pragma once

#include "net/socket.hpp"

namespace davit::http {

/// True if a GET of `path` at this IP address succeeds as a Kubernetes probe would.
Task<bool> probe_ready(net::Address address, std::string path, Instant deadline);

}  // namespace davit::http
