#include "scaling/keep_alive.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <system_error>

namespace davit::scaling {
namespace {

// Prices, in minutes of one idle replica. They alone set the trade-off between the three costs.
constexpr double cold_call_price = 250;
constexpr double pre_warm_price = 10;

// A gap seen once stands for any gap within this factor of it.
constexpr double spread_factor = 1.5;
// A timer with a period of at least this many minutes may fire a minute early or late.
constexpr std::uint32_t drifting_period = 50;
// Imagined observations that guide a function with little history: the next call comes soon
// (the chance of a longer gap falls as 1 / gap), or it never comes.
constexpr double prior_soon = 0.3;
constexpr double prior_never = 0.1;

constexpr std::uint32_t minutes_per_day = 24 * 60;
constexpr std::uint32_t unit_weight = 100;  // of one fresh observation
constexpr std::uint32_t memory_days = 8;    // a day's decay takes 1 / memory_days of each weight
constexpr std::uint32_t max_weight = unit_weight * minutes_per_day * memory_days;
constexpr std::size_t max_buckets = 160;

// Planning is the costly step, so it waits until the new gaps are 1 / batch_divisor of the history.
constexpr std::size_t batch_divisor = 20;
constexpr std::size_t max_pending = 64;

constexpr std::string_view format_prefix = "1 ";
constexpr std::size_t max_saved_size = 4096;

// FNV-1a. Range checks alone would accept a changed or missing digit.
std::string checksum(std::string_view text) {
  std::uint32_t hash = 2166136261U;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619U;
  return std::to_string(hash);
}

// Consumes a number and the space after it.
template <typename Number>
std::optional<Number> take_number(std::string_view& text) {
  const std::size_t length = text.find(' ');
  if (length == std::string_view::npos) return std::nullopt;
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + length, value);
  if (error != std::errc{} || end != text.data() + length) return std::nullopt;
  text.remove_prefix(length + 1);
  return value;
}

std::optional<std::uint32_t> take_between(std::string_view& text, std::size_t least,
                                          std::size_t most) {
  const auto value = take_number<std::uint32_t>(text);
  return value && *value >= least && *value <= most ? value : std::nullopt;
}

}  // namespace

void KeepAlive::record_call(Minute minute) {
  if (!last_call_) {
    last_call_ = minute;
    replan();
    return;
  }
  if (minute <= *last_call_) return;

  const bool was_cold = !warm(minute);
  // Only days with a call age the history, so a long pause does not erase it.
  const bool new_day = minute / minutes_per_day != *last_call_ / minutes_per_day;
  pending_.push_back(gap_until(minute));
  last_call_ = minute;
  if (!was_cold && !new_day && !batch_is_full()) return;

  if (new_day) decay();
  learn_pending();
  replan();
}

bool KeepAlive::warm(Minute minute) const {
  return last_call_ && (minute <= *last_call_ || plan_[gap_until(minute)]);
}

KeepAlive::Gap KeepAlive::gap_until(Minute minute) const {
  // Unsigned, because the distance between two arbitrary minutes can overflow a Minute.
  const auto gap = static_cast<std::uint64_t>(minute) - static_cast<std::uint64_t>(*last_call_);
  return static_cast<Gap>(std::min<std::uint64_t>(gap, beyond_horizon));
}

bool KeepAlive::batch_is_full() const {
  std::size_t weight = 0;
  for (const Bucket& bucket : histogram_) weight += bucket.weight;
  return pending_.size() >= std::min(max_pending, weight / unit_weight / batch_divisor);
}

void KeepAlive::learn_pending() {
  for (const Gap gap : pending_) {
    auto bucket = std::ranges::lower_bound(histogram_, gap, {}, &Bucket::gap);
    if (bucket != histogram_.end() && bucket->gap == gap) {
      bucket->weight = std::min(bucket->weight + unit_weight, max_weight);
      continue;
    }
    if (histogram_.size() == max_buckets) {
      histogram_.erase(std::ranges::min_element(histogram_, {}, &Bucket::weight));
      bucket = std::ranges::lower_bound(histogram_, gap, {}, &Bucket::gap);
    }
    histogram_.insert(bucket, {.gap = gap, .weight = unit_weight});
  }
  pending_.clear();
}

void KeepAlive::decay() {
  for (Bucket& bucket : histogram_) bucket.weight = bucket.weight * (memory_days - 1) / memory_days;
  std::erase_if(histogram_, [](const Bucket& bucket) { return bucket.weight == 0; });
}

// Element k is proportional to the chance that the next gap is k minutes. The last element
// stands for every longer gap.
std::vector<double> KeepAlive::gap_likelihoods() const {
  // Holds the differences between neighbours at first, so that a range of any width costs O(1).
  std::vector<double> likelihood(beyond_horizon + 1);
  double beyond = prior_never + prior_soon / beyond_horizon;
  const auto share_out = [&](double count, Gap first, Gap last) {
    const double each = count / (last - first + 1);
    likelihood[first] += each;
    likelihood[std::min(last, horizon) + 1] -= each;
    if (last > horizon) beyond += each * (last - horizon);
  };

  for (const auto& [gap, weight] : histogram_) {
    const double count = static_cast<double>(weight) / unit_weight;
    if (gap == beyond_horizon) {
      beyond += count;
      continue;
    }
    // The more often an exact length repeats, the less it says about the lengths around it.
    const double spread = count / (count + 1);
    share_out(spread, std::max(Gap{1}, static_cast<Gap>(gap / spread_factor)),
              static_cast<Gap>(std::ceil(gap * spread_factor)));
    const Gap drift = gap >= drifting_period ? 1 : 0;
    share_out(count - spread, gap - drift, gap + drift);
  }

  std::partial_sum(likelihood.begin(), likelihood.end(), likelihood.begin());
  for (Gap gap = 1; gap <= horizon; ++gap) likelihood[gap] += prior_soon / (gap * (gap + 1));
  likelihood[beyond_horizon] = beyond;
  return likelihood;
}

// Finds the plan of least expected cost, by dynamic programming from the horizon backwards.
// Deciding each minute alone would stop and start pods for savings smaller than a start.
void KeepAlive::replan() {
  const std::vector<double> likelihood = gap_likelihoods();
  std::vector<bool> worth_keeping(beyond_horizon);
  std::vector<bool> worth_starting(beyond_horizon);

  // The least cost of the remaining minutes, given the replica's state just before them.
  double cost_if_up = 0;
  double cost_if_down = 0;
  double still_waiting = likelihood[beyond_horizon];
  for (Gap gap = horizon; gap >= 1; --gap) {
    still_waiting += likelihood[gap];
    const double keep = cost_if_up + still_waiting;
    const double start = keep + still_waiting * pre_warm_price;
    const double go_without = cost_if_down + likelihood[gap] * cold_call_price;
    worth_keeping[gap] = keep <= go_without;
    worth_starting[gap] = start <= go_without;
    cost_if_up = std::min(keep, go_without);
    cost_if_down = std::min(start, go_without);
  }

  bool up = true;  // the last call left a replica running
  for (Gap gap = 1; gap <= horizon; ++gap) {
    up = up ? worth_keeping[gap] : worth_starting[gap];
    plan_[gap] = up;
  }
}

// The format: version [last_call bucket_count (gap weight)... pending_count gap...] checksum
std::string KeepAlive::save() const {
  std::string text(format_prefix);
  const auto put = [&text](auto number) { text.append(std::to_string(number)).push_back(' '); };
  if (last_call_) {
    put(*last_call_);
    put(histogram_.size());
    for (const auto& [gap, weight] : histogram_) {
      put(gap);
      put(weight);
    }
    put(pending_.size());
    for (const Gap gap : pending_) put(gap);
  }
  return text + checksum(text);
}

std::optional<KeepAlive> KeepAlive::load(std::string_view saved) {
  if (saved.size() > max_saved_size || !saved.starts_with(format_prefix)) return std::nullopt;
  std::string_view text = saved.substr(0, saved.rfind(' ') + 1);
  if (saved.substr(text.size()) != checksum(text)) return std::nullopt;
  text.remove_prefix(format_prefix.size());

  KeepAlive policy;
  if (text.empty()) return policy;
  policy.last_call_ = take_number<Minute>(text);
  const auto bucket_count = take_between(text, 0, max_buckets);
  if (!policy.last_call_ || !bucket_count) return std::nullopt;

  Gap previous = 0;
  while (policy.histogram_.size() < *bucket_count) {
    const auto gap = take_between(text, previous + 1, beyond_horizon);
    const auto weight = take_between(text, 1, max_weight);
    if (!gap || !weight) return std::nullopt;
    policy.histogram_.push_back({.gap = *gap, .weight = *weight});
    previous = *gap;
  }

  const auto pending_count = take_between(text, 0, max_pending - 1);
  if (!pending_count) return std::nullopt;
  while (policy.pending_.size() < *pending_count) {
    const auto gap = take_between(text, 1, beyond_horizon);
    if (!gap) return std::nullopt;
    policy.pending_.push_back(*gap);
  }

  if (!text.empty()) return std::nullopt;
  policy.replan();
  return policy;
}

}  // namespace davit::scaling
