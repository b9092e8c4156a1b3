#pragma once

#include <vector>

#include "rightsizing/resources.hpp"
#include "usage/usage.hpp"

// The algorithm of Kubernetes's own VPA recommender, at its default settings.
namespace davit::rightsizing {

/// Weights in buckets that grow by 5%. A sample weighs twice as much as one from a day before.
struct DecayingHistogram {
  static constexpr int bucket_count = 176;

  void add(int bucket, double weight, Timestamp at);
  /// The first bucket at which `share` of the weight is reached. Nothing if there is no weight.
  std::optional<int> percentile(double share) const;

  Timestamp reference;  // When a sample has the weight that it is given.
  int first_bucket = 0;
  std::vector<double> weights;  // Only the range in use.
};

struct Range {
  Amount lower = 0;
  Amount target = 0;
  Amount upper = 0;
  bool operator==(const Range&) const = default;
};

class StockModel {
 public:
  /// `instance` tells replicas apart. `span` is the time that the sample stands for.
  void add(std::uint64_t instance, Usage usage, Timestamp at, Duration span);
  void add_oom_kill(std::uint64_t instance, Amount request, Timestamp at);

  /// In exact millicores and bytes, for a container in a pod of `containers`.
  std::optional<Range> estimate(Resource resource, std::size_t containers) const;

  PerResource<DecayingHistogram> histograms;
  Timestamp first_sample;
  Timestamp last_sample;
  double minutes_sampled = 0;

 private:
  /// A replica's memory counts once a day, at its peak.
  struct Window {
    std::uint64_t instance;
    Timestamp end;
    double real_peak = 0;
    std::optional<double> counted;
  };
  Window& window_at(std::uint64_t instance, Timestamp at);
  void raise(Window& window, double bytes);

  std::vector<Window> windows_;
};

}  // namespace davit::rightsizing
