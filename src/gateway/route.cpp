#include "gateway/route.hpp"

#include <algorithm>

namespace davit::gateway {
namespace {

/// A retiring pool stands in for the replicas that the others still lack.
int standing_in_weight(const LiveWorkload& live) {
  std::int64_t weight = 0;
  for (const LivePool& pool : live.pools) {
    if (pool.retiring || pool.available >= pool.desired) continue;
    weight += std::int64_t{pool.weight} * (pool.desired - pool.available) / pool.desired;
  }
  return static_cast<int>(weight);
}

}  // namespace

Route build_route(Catalog::Entry live, const Route* previous, const std::set<std::string>& proven) {
  Route route{.live = std::move(live),
              .meter = previous != nullptr ? previous->meter : std::make_shared<Meter>()};
  const auto& pools = route.live->pools;
  for (const LivePool& pool : pools) {
    route.pool_weights.push_back(pool.retiring ? standing_in_weight(*route.live) : pool.weight);
    const bool counted = previous != nullptr && previous->pool_calls.contains(pool.name);
    route.pool_calls[pool.name] =
        counted ? previous->pool_calls.at(pool.name) : std::make_shared<Counter>();
  }

  std::map<std::string_view, std::shared_ptr<Endpoint>> known;
  if (previous != nullptr) {
    for (const Target& target : previous->targets) known[target.endpoint->name] = target.endpoint;
  }
  for (const Replica& replica : route.live->replicas) {
    const bool serving =
        replica.phase == Replica::Phase::ready ||
        (replica.phase == Replica::Phase::starting && proven.contains(replica.name));
    const LivePool* pool = route.live->pool(replica.pool);
    if (!serving || replica.ip.empty() || pool == nullptr) continue;
    const net::Address address{replica.ip, replica.port};
    std::shared_ptr<Endpoint>& endpoint = known[replica.name];
    if (!endpoint || endpoint->address != address) {
      endpoint = std::make_shared<Endpoint>(route.live->key, replica.name, address,
                                            to_string(address), route.pool_calls.at(replica.pool));
    }
    route.targets.push_back(
        {endpoint, static_cast<std::size_t>(pool - pools.data()), replica.weight});
  }
  return route;
}

std::optional<CallTarget> parse_call_target(std::string_view target) {
  constexpr std::string_view prefix = "/function/";
  if (!target.starts_with(prefix)) return std::nullopt;
  target.remove_prefix(prefix.size());
  const auto* end = std::ranges::find_if(target, [](char c) { return c == '/' || c == '?'; });
  return CallTarget{{target.begin(), end}, {end, target.end()}};
}

}  // namespace davit::gateway
