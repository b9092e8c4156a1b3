#pragma once

#include "rightsizing/advice/stock.hpp"
#include "rightsizing/advice/timeline.hpp"

namespace davit::rightsizing {

struct OomKill {
  Timestamp at;
  Amount bytes = 0;  // What proved too little.
  bool operator==(const OomKill&) const = default;
};

/// All that is known of the containers of one name in a group of pods. It feeds both policies, so
/// that a change of policy loses nothing.
struct History {
  struct Sample {
    std::uint64_t instance;  // Tells replicas apart.
    Usage usage;
  };

  /// Takes every replica's use at one time. They share one request, so the timeline follows the
  /// busiest. `span` is the time that the samples stand for.
  void record(Timestamp at, Duration span, std::span<const Sample> replicas);
  /// A pod's status tells of a kill for as long as the pod lives, so one that is no newer than the
  /// last is passed over.
  void record(OomKill kill, std::uint64_t instance, Amount request);
  /// Takes in another account of the same containers. Doing so twice does no harm.
  void merge(const History& other);

  Duration span() const { return first_seen == Timestamp() ? 0s : last_seen - first_seen; }

  Timestamp first_seen;  // 1970 until there is a sample.
  Timestamp last_seen;
  Usage latest;  // Not saved.
  Timeline timeline;
  StockModel stock;
  std::optional<OomKill> oom_kill;
  Amounts inherited;  // The stock recommender's advice, when its checkpoint was imported.
};

/// How long an OOM kill keeps memory advice up.
constexpr Duration oom_memory = 10 * 24h;

}  // namespace davit::rightsizing
