#pragma once

#include <optional>
#include <span>
#include <vector>

#include "gateway/route.hpp"

namespace davit::gateway {

/// Picks a replica for each call: a pool by its weight, then a replica by its weight, and among
/// equal replicas the one with the fewest calls in flight. Turns are dealt out, not drawn at
/// random, so shares hold over short runs too. Each worker has its own.
class Balancer {
 public:
  /// A target as it is at the moment of the pick.
  struct Candidate {
    int in_flight = 0;
    bool ejected = false;
    bool full = false;
  };

  Balancer() = default;
  /// It goes on from where `previous` was in its turns, or else a route that changes between rare
  /// calls would send them all to its first choice.
  explicit Balancer(const Route& route, const Balancer* previous = nullptr);

  /// An index into the route's targets, of which `candidates` tells in order. Replicas that are
  /// drained or ejected are picked only when there are no others, and full ones never.
  std::optional<std::size_t> pick(std::span<const Candidate> candidates);

 private:
  /// One side of a smooth weighted round robin.
  struct Turn {
    int weight = 0;
    std::int64_t parts = 0;  // For this pick; 0 if it cannot be chosen.
    double credit = 0;       // The calls that it is owed.
  };
  struct Equals : Turn {
    std::vector<std::size_t> targets;
    std::size_t next = 0;  // Where the search starts, so that ties go round.
    std::size_t best = 0;
  };
  struct PoolTurn : Turn {
    std::vector<Equals> groups;
  };

  void take_over_turns(const Balancer& previous);
  int best_rank(std::span<const Candidate> candidates) const;

  std::vector<PoolTurn> pools_;
};

}  // namespace davit::gateway
