#include "scaling/decision.hpp"

#include <algorithm>

namespace davit::scaling {
namespace {

Decision by_hand(const LivePool& pool, int count) {
  return {pool.name, pool.desired, count, "ScaledByHand", "asked for through the API"};
}

/// One replica each, and the rest in proportion to the weights.
void deal_out(std::span<const LivePool* const> pools, int total, std::vector<Decision>& decisions) {
  std::int64_t weight_left = 0;
  for (const LivePool* pool : pools) weight_left += pool->weight;
  auto pools_left = static_cast<int>(pools.size());
  for (const LivePool* pool : pools) {
    const auto fair = static_cast<int>(
        weight_left > 0 ? ((std::int64_t{total} * pool->weight) + (weight_left / 2)) / weight_left
                        : total / pools_left);
    const int count = std::clamp(fair, 1, total - --pools_left);
    decisions.push_back(by_hand(*pool, count));
    total -= count;
    weight_left -= pool->weight;
  }
}

}  // namespace

std::vector<Decision> wake(const LiveWorkload& live, std::string_view reason,
                           std::string_view figures) {
  std::vector<Decision> decisions;
  for (const LivePool& pool : live.pools) {
    if (pool.desired > 0 || pool.missing || pool.retiring || pool.fixed == 0) continue;
    decisions.push_back({pool.name, 0, bounds_of(live.scaling, pool.fixed).awake(),
                         std::string(reason), std::string(figures)});
  }
  return decisions;
}

Result<std::vector<Decision>> split_count(const LiveWorkload& live, std::string_view pool,
                                          int total) {
  std::vector<Decision> decisions;
  std::vector<const LivePool*> sharing;
  int fixed = 0;
  for (const LivePool& each : live.pools) {
    if (each.retiring || (!pool.empty() && each.name != pool)) continue;
    if (each.missing) {
      return fail(Fault::conflict, "the function has not been started yet{}{}",
                  live.trouble.empty() ? "" : ": ", live.trouble);
    }
    if (total == 0 || !pool.empty()) {
      decisions.push_back(by_hand(each, total));
    } else if (each.fixed) {
      decisions.push_back(by_hand(each, *each.fixed));
      fixed += *each.fixed;
    } else {
      sharing.push_back(&each);
    }
  }
  if (decisions.empty() && sharing.empty()) {
    return fail(Fault::invalid, "pool: the function has no pool {}", quote(pool));
  }
  if (total == 0 || !pool.empty()) return decisions;

  const int least = fixed + static_cast<int>(sharing.size());
  if (total < least || (sharing.empty() && total != fixed)) {
    return fail(Fault::invalid,
                "replicas: the pools in davit.dev/pools take {} {}; change them there, or name one "
                "pool to scale",
                sharing.empty() ? "exactly" : "at least", least);
  }
  deal_out(sharing, total - fixed, decisions);
  return decisions;
}

}  // namespace davit::scaling
