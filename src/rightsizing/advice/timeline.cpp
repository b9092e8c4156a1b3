#include "rightsizing/advice/timeline.hpp"

namespace davit::rightsizing {
namespace {

using Step = Timeline::Step;
using Hour = Timeline::Hour;

constexpr std::int32_t oldest_in_hours = 35 * 24;

std::int32_t hour_of(const Step& step) { return step.index / Timeline::steps_per_hour; }

Hour summary_of(std::span<const Step> steps) {
  std::array<float, Timeline::steps_per_hour> room{};
  const std::span cpu(room.data(), steps.size());
  std::ranges::transform(steps, cpu.begin(), &Step::millicores);
  std::ranges::sort(cpu, std::greater());
  Usage sum;
  for (const Step& step : steps) sum += {step.millicores, step.memory_bytes};
  const auto count = static_cast<double>(steps.size());
  return {.index = hour_of(steps.back()),
          .steps = static_cast<std::uint16_t>(steps.size()),
          .cpu_mean = Level(sum.millicores / count),
          .cpu_high = Level(cpu[cpu.size() / 6]),
          .cpu_peak = Level(cpu.front()),
          .memory_mean = Level(sum.memory_bytes / count),
          .memory_peak = Level(std::ranges::max(steps, {}, &Step::memory_bytes).memory_bytes)};
}

Step higher(const Step& a, const Step& b) {
  return {a.index, std::max(a.samples, b.samples), std::max(a.millicores, b.millicores),
          std::max(a.memory_bytes, b.memory_bytes)};
}

Hour higher(const Hour& a, const Hour& b) {
  return {a.index,
          std::max(a.steps, b.steps),
          std::max(a.cpu_mean, b.cpu_mean),
          std::max(a.cpu_high, b.cpu_high),
          std::max(a.cpu_peak, b.cpu_peak),
          std::max(a.memory_mean, b.memory_mean),
          std::max(a.memory_peak, b.memory_peak)};
}

/// The latest `most` of the periods that either has.
template <class Period>
std::vector<Period> merged(const std::vector<Period>& a, const std::vector<Period>& b,
                           std::size_t most) {
  std::vector<Period> both;
  std::ranges::merge(a, b, std::back_inserter(both), {}, &Period::index, &Period::index);
  std::vector<Period> distinct;
  for (const Period& period : both) {
    if (!distinct.empty() && distinct.back().index == period.index) {
      distinct.back() = higher(distinct.back(), period);
    } else {
      distinct.push_back(period);
    }
  }
  return {distinct.end() - std::min(most, distinct.size()), distinct.end()};
}

void open_hour(std::vector<Hour>& hours, std::int32_t index) {
  std::erase_if(hours, [&](const Hour& hour) { return hour.index < index - oldest_in_hours; });
  if (hours.size() == Timeline::most_hours) hours.erase(hours.begin());
  // Doubling would leave a third of the largest thing that Davit holds unused.
  if (hours.size() == hours.capacity()) hours.reserve(hours.size() + 8);
  hours.push_back({.index = index});
}

}  // namespace

Level::Level(double amount) {
  const auto shifted = static_cast<float>(std::clamp(amount, 0.0, 0x1p60) + 1);
  const std::uint32_t above_one = std::bit_cast<std::uint32_t>(shifted) - one;
  code_ = static_cast<std::uint16_t>((above_one + (1U << dropped) - 1) >> dropped);
}

void Timeline::add(Timestamp at, Usage usage) {
  const auto index = static_cast<std::int32_t>(at.time_since_epoch() / step_length);
  if (!steps.empty() && index < steps.back().index) return;
  if (steps.empty() || index > steps.back().index) {
    if (steps.size() == steps_per_hour) steps.erase(steps.begin());
    steps.push_back({.index = index});
  }
  Step& step = steps.back();
  ++step.samples;
  step.millicores += static_cast<float>((usage.millicores - step.millicores) / step.samples);
  step.memory_bytes = std::max(step.memory_bytes, static_cast<float>(usage.memory_bytes));

  const std::int32_t hour = hour_of(step);
  if (hours.empty() || hours.back().index < hour) open_hour(hours, hour);
  hours.back() = summary_of({std::ranges::find(steps, hour, hour_of), steps.end()});
}

void Timeline::merge(const Timeline& other) {
  hours = merged(hours, other.hours, most_hours);
  steps = merged(steps, other.steps, steps_per_hour);
}

Hour Timeline::last_hour() const { return summary_of(steps); }

}  // namespace davit::rightsizing
