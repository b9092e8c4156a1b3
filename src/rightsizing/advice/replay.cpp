#include "rightsizing/advice/replay.hpp"

namespace davit::rightsizing {

std::vector<std::int64_t> replay(const UsageSeries& series, Policy policy, Duration hold) {
  const Resource resource = series.resource;
  const Amount unit = resource == Resource::cpu ? 1 : mebibyte;
  const Timestamp start = std::chrono::sys_days(std::chrono::year(2001) / 1 / 1);
  Question question{policy, hold <= 1h ? Horizon::hour : Horizon::day, start};

  History history;
  Amount in_force = least_advice[resource];
  std::vector<std::int64_t> decisions;
  for (const std::int64_t value : series.values) {
    if ((question.now - start - replay_warm_up) % hold == 0s) {
      if (const auto range = advise(history, question)[resource]) in_force = range->target;
    }
    decisions.push_back(in_force / unit);

    const auto amount = static_cast<double>(value * unit);
    const History::Sample sample{.usage = resource == Resource::cpu ? Usage{amount, 0}
                                                                    : Usage{0, amount}};
    history.record(question.now, series.step, {&sample, 1});
    question.now += series.step;
  }
  return decisions;
}

std::optional<SizingScore> score(const UsageSeries& series, std::span<const std::int64_t> advice) {
  const std::size_t first = replay_warm_up / series.step;
  const std::size_t steps_per_day = 24h / series.step;
  if (series.values.size() <= first) return std::nullopt;

  SizingScore sum;
  std::set<std::size_t> days_over;
  for (std::size_t at = first; at < series.values.size(); ++at) {
    const std::int64_t spare = advice[at] - series.values[at];
    if (spare >= 0) {
      sum.slack += static_cast<double>(spare) / static_cast<double>(advice[at]);
    } else {
      ++sum.samples_over;
      days_over.insert(at / steps_per_day);
    }
  }
  const std::size_t steps = series.values.size() - first;
  const std::size_t days = (steps + steps_per_day - 1) / steps_per_day;
  return SizingScore{sum.slack / static_cast<double>(steps),
                     sum.samples_over / static_cast<double>(steps),
                     static_cast<double>(days_over.size()) / static_cast<double>(days)};
}

SizingScore mean_of(std::span<const SizingScore> scores) {
  SizingScore mean;
  const auto count = static_cast<double>(scores.size());
  for (const SizingScore& each : scores) {
    mean.slack += each.slack / count;
    mean.samples_over += each.samples_over / count;
    mean.days_over += each.days_over / count;
  }
  return mean;
}

}  // namespace davit::rightsizing
