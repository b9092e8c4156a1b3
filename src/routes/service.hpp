#pragma once

#include "net/socket.hpp"
#include "routes/engine.hpp"

namespace davit::routes {

struct Addresses {
  net::Address routes;
  std::optional<net::Address> health;  // Also for metrics. It may be that of the routes.
};

/// Runs a prepared engine with its listeners, until `stop_signal` ends or a limit is reached. Fails
/// if it cannot listen, or if exchanges are still under way when its time to stop is up.
Task<Result<>> serve(Engine& engine, dsl::Settings settings, Addresses addresses,
                     Task<> stop_signal);

}  // namespace davit::routes
