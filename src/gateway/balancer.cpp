#include "gateway/balancer.hpp"

#include <algorithm>
#include <limits>

namespace davit::gateway {
namespace {

/// Lower is better. Only the replicas of the best rank take calls.
int rank(int pool_weight, int replica_weight, bool ejected) {
  return (ejected ? 4 : 0) + (replica_weight == 0 ? 2 : 0) + (pool_weight == 0 ? 1 : 0);
}

template <class Side>
Side* take_turn(std::vector<Side>& sides) {
  std::int64_t total = 0;
  for (const Side& side : sides) total += side.parts;
  Side* chosen = nullptr;
  for (Side& side : sides) {
    if (side.parts == 0) continue;
    side.credit += static_cast<double>(side.parts) / static_cast<double>(total);
    if (chosen == nullptr || side.credit > chosen->credit) chosen = &side;
  }
  if (chosen != nullptr) chosen->credit -= 1;
  return chosen;
}

}  // namespace

Balancer::Balancer(const Route& route, const Balancer* previous) {
  for (const int weight : route.pool_weights) pools_.push_back({{.weight = weight}, {}});
  for (std::size_t index = 0; index < route.targets.size(); ++index) {
    const Target& target = route.targets[index];
    auto& groups = pools_[target.pool].groups;
    auto group = std::ranges::find(groups, target.weight, &Equals::weight);
    if (group == groups.end()) group = groups.insert(group, {{.weight = target.weight}, {}});
    group->targets.push_back(index);
  }
  if (previous != nullptr && previous->pools_.size() == pools_.size()) take_over_turns(*previous);
}

// Sides are matched by their place. A wrong match costs a call or two, as no credit is much over 1.
void Balancer::take_over_turns(const Balancer& previous) {
  for (std::size_t pool = 0; pool < pools_.size(); ++pool) {
    pools_[pool].credit = previous.pools_[pool].credit;
    auto& groups = pools_[pool].groups;
    const auto& earlier = previous.pools_[pool].groups;
    if (groups.size() != earlier.size()) continue;
    for (std::size_t group = 0; group < groups.size(); ++group) {
      groups[group].credit = earlier[group].credit;
      groups[group].next = earlier[group].next;
    }
  }
}

int Balancer::best_rank(std::span<const Candidate> candidates) const {
  int best = std::numeric_limits<int>::max();
  for (const PoolTurn& pool : pools_) {
    for (const Equals& group : pool.groups) {
      for (const std::size_t target : group.targets) {
        best = std::min(best, rank(pool.weight, group.weight, candidates[target].ejected));
      }
    }
  }
  return best;
}

std::optional<std::size_t> Balancer::pick(std::span<const Candidate> candidates) {
  const int wanted = best_rank(candidates);
  for (PoolTurn& pool : pools_) {
    pool.parts = 0;
    for (Equals& group : pool.groups) {
      group.parts = 0;
      for (std::size_t step = 0; step < group.targets.size(); ++step) {
        const std::size_t place = (group.next + step) % group.targets.size();
        const Candidate& candidate = candidates[group.targets[place]];
        if (candidate.full || rank(pool.weight, group.weight, candidate.ejected) != wanted) {
          continue;
        }
        if (group.parts == 0 ||
            candidate.in_flight < candidates[group.targets[group.best]].in_flight) {
          group.best = place;
        }
        group.parts += std::max(group.weight, 1);
        pool.parts = std::max(pool.weight, 1);
      }
    }
  }
  PoolTurn* pool = take_turn(pools_);
  Equals* group = pool != nullptr ? take_turn(pool->groups) : nullptr;
  if (group == nullptr) return std::nullopt;
  group->next = group->best + 1;
  return group->targets[group->best];
}

}  // namespace davit::gateway
