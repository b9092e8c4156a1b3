#pragma once

#include <atomic>
#include <memory>
#include <set>

#include "gateway/meter.hpp"
#include "net/socket.hpp"
#include "workload/live.hpp"

namespace davit::gateway {

using Counter = std::atomic<std::uint64_t>;

/// A replica that takes calls. All workers share it, and it outlasts changes to the route.
struct Endpoint {
  Key function;
  std::string name;
  net::Address address;
  std::string host;
  std::shared_ptr<Counter> pool_calls;
  Counter answered = 0;
  std::atomic<int> in_flight = 0;
  std::atomic<bool> ejected = false;
};

struct Target {
  std::shared_ptr<Endpoint> endpoint;
  std::size_t pool = 0;  // An index into the route's pool_weights.
  int weight = default_weight;
};

/// How one function's calls are served. It never changes: workers are sent a new one.
struct Route {
  Catalog::Entry live;
  std::shared_ptr<Meter> meter;
  std::map<std::string, std::shared_ptr<Counter>> pool_calls;
  std::vector<int> pool_weights;
  std::vector<Target> targets;
};

/// The route for `live`, with the counts and endpoints of `previous`. Replicas in `proven` have
/// answered the gateway's own probe, and take calls before the runtime says that they are ready.
Route build_route(Catalog::Entry live, const Route* previous, const std::set<std::string>& proven);

/// The parts of `/function/name[.namespace][/rest][?query]`.
struct CallTarget {
  std::string_view function;  // With the namespace, if there is one.
  std::string_view rest;      // As it was sent, with the query.
};
std::optional<CallTarget> parse_call_target(std::string_view target);

}  // namespace davit::gateway
