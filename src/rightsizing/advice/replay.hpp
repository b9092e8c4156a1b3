#pragma once

#include "rightsizing/advice/advice.hpp"

// Runs a policy over recorded use, through the same code as a live container.
namespace davit::rightsizing {

/// The start of a series is history, and is not scored.
constexpr Duration replay_warm_up = 48h;

/// One resource of one container, in millicores or MiB.
struct UsageSeries {
  Resource resource;
  Duration step;
  std::span<const std::int64_t> values;
};

/// The advice in force at each step, in the series's own unit, from earlier steps only. It is
/// renewed each `hold`, a whole number of steps, counted from the end of the warm-up.
std::vector<std::int64_t> replay(const UsageSeries& series, Policy policy, Duration hold);

/// Shares from 0 to 1.
struct SizingScore {
  double slack = 0;  // Of the advice, that was not used.
  double samples_over = 0;
  double days_over = 0;
};

/// Nothing if the series ends within the warm-up.
std::optional<SizingScore> score(const UsageSeries& series, std::span<const std::int64_t> advice);
/// Every series counts the same.
SizingScore mean_of(std::span<const SizingScore> scores);

}  // namespace davit::rightsizing
