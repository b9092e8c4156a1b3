#include "rightsizing/advice/stock.hpp"

#include <cmath>
#include <numeric>

namespace davit::rightsizing {
namespace {

constexpr Duration day = 24h;
constexpr double growth = 1.05;
constexpr double negligible_weight = 0.0001;
constexpr PerResource<double> first_bucket_size{10, 1e7};
constexpr PerResource<Amount> least_for_a_pod{25, 250 * mebibyte};

double days_in(Duration duration) { return to_seconds(duration) / to_seconds(day); }

int bucket_of(Resource resource, double amount) {
  const double bucket =
      std::log(amount * (growth - 1) / first_bucket_size[resource] + 1) / std::log(growth);
  return static_cast<int>(std::min<double>(bucket, DecayingHistogram::bucket_count - 1));
}

double end_of(Resource resource, int bucket) {
  const int next = std::min(bucket + 1, DecayingHistogram::bucket_count - 1);
  return first_bucket_size[resource] * (std::pow(growth, next) - 1) / (growth - 1);
}

Amount truncated(double amount) {
  return static_cast<Amount>(std::min<double>(amount, largest_amount));
}

/// Moves the reference up, so that weights stay small, and drops the ends that have faded.
void rebase(DecayingHistogram& histogram, Timestamp reference) {
  std::vector<double>& weights = histogram.weights;
  const double factor = std::exp2(days_in(histogram.reference - reference));
  histogram.reference = reference;
  for (double& weight : weights) weight *= factor;
  const auto counts = [](double weight) { return weight >= negligible_weight; };
  while (!weights.empty() && !counts(weights.back())) weights.pop_back();
  const auto first = std::ranges::find_if(weights, counts);
  histogram.first_bucket += static_cast<int>(first - weights.begin());
  weights.erase(weights.begin(), first);
}

}  // namespace

void DecayingHistogram::add(int bucket, double weight, Timestamp at) {
  if (weights.empty() || at - reference > 16 * day) rebase(*this, std::max(at, reference));
  if (weights.empty()) first_bucket = bucket;
  if (bucket < first_bucket) {
    weights.insert(weights.begin(), first_bucket - bucket, 0);
    first_bucket = bucket;
  }
  const std::size_t place = bucket - first_bucket;
  if (place >= weights.size()) weights.resize(place + 1);
  weights[place] = std::max(0.0, weights[place] + weight * std::exp2(days_in(at - reference)));
}

std::optional<int> DecayingHistogram::percentile(double share) const {
  const double threshold = share * std::accumulate(weights.begin(), weights.end(), 0.0);
  if (threshold <= 0) return std::nullopt;
  int bucket = first_bucket;
  double sum = 0;
  for (const double weight : weights) {
    sum += weight;
    if (sum >= threshold) break;
    ++bucket;
  }
  return bucket;
}

void StockModel::add(std::uint64_t instance, Usage usage, Timestamp at, Duration span) {
  const double minutes = to_seconds(span) / 60;
  histograms.cpu.add(bucket_of(Resource::cpu, usage.millicores), 0.1 * minutes, at);
  if (minutes_sampled == 0) first_sample = at;
  last_sample = std::max(last_sample, at);
  minutes_sampled += minutes;

  Window& window = window_at(instance, at);
  window.real_peak = std::max(window.real_peak, usage.memory_bytes);
  raise(window, usage.memory_bytes);
}

void StockModel::add_oom_kill(std::uint64_t instance, Amount request, Timestamp at) {
  Window& window = window_at(instance, at);
  if (at < window.end - day) return;
  const double used = std::max(static_cast<double>(request), window.real_peak);
  raise(window, std::max(used + 100 * mebibyte, 1.2 * used));
}

StockModel::Window& StockModel::window_at(std::uint64_t instance, Timestamp at) {
  const auto found = std::ranges::find(windows_, instance, &Window::instance);
  if (found == windows_.end()) {
    std::erase_if(windows_, [&](const Window& window) { return window.end + 1h < at; });
    return windows_.emplace_back(instance, at + day);
  }
  if (at >= found->end) *found = {instance, found->end + day * ((at - found->end) / day + 1)};
  return *found;
}

void StockModel::raise(Window& window, double bytes) {
  if (window.counted >= bytes) return;
  if (window.counted) {
    histograms.memory.add(bucket_of(Resource::memory, *window.counted), -1, window.end);
  }
  histograms.memory.add(bucket_of(Resource::memory, bytes), 1, window.end);
  window.counted = bytes;
}

std::optional<Range> StockModel::estimate(Resource resource, std::size_t containers) const {
  const DecayingHistogram& histogram = histograms[resource];
  if (!histogram.percentile(1)) return std::nullopt;
  // One sample spans no time, which would make the upper bound infinite.
  const double confidence =
      std::max(1.0 / 1440, std::min(days_in(last_sample - first_sample), minutes_sampled / 1440));
  const auto at = [&](double share, double factor) {
    const double edge = std::floor(end_of(resource, *histogram.percentile(share)));
    return std::max(truncated(factor * (edge + std::floor(0.15 * edge))),
                    least_for_a_pod[resource] / static_cast<Amount>(containers));
  };
  return Range{.lower = at(0.5, std::pow(1 + 0.001 / confidence, -2)),
               .target = at(0.9, 1),
               .upper = at(0.95, 1 + 1 / confidence)};
}

}  // namespace davit::rightsizing
