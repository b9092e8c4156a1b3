#pragma once

#include <bit>
#include <vector>

#include "usage/usage.hpp"

namespace davit::rightsizing {

/// An amount in 16 bits, rounded up by at most 0.1%: a float with a short exponent and no sign.
class Level {
 public:
  Level() = default;
  explicit Level(double amount);

  double value() const { return std::bit_cast<float>(one + (std::uint32_t{code_} << dropped)) - 1; }
  auto operator<=>(const Level&) const = default;

 private:
  static constexpr std::uint32_t one = std::bit_cast<std::uint32_t>(1.0F);
  static constexpr unsigned dropped = 13;

  std::uint16_t code_ = 0;
};

/// Ten days of one container's use in under 4 KiB: a summary of each hour in which it ran, and its
/// last few five-minute steps. Hours with no sample take no room, so a nightly job or an outage of
/// Davit pushes nothing out. Steps and hours are saved as they lie in memory.
struct Timeline {
  static constexpr Duration step_length = 5min;
  static constexpr int steps_per_hour = 12;
  static constexpr std::size_t most_hours = 240;

  struct Step {
    std::int32_t index;  // Since 1970.
    std::uint32_t samples;
    float millicores;    // The mean.
    float memory_bytes;  // The peak.
    bool operator==(const Step&) const = default;
  };

  /// Each figure is over the hour's steps.
  struct Hour {
    std::int32_t index;  // Since 1970.
    std::uint16_t steps;
    Level cpu_mean;
    Level cpu_high;  // What five steps in six stay within.
    Level cpu_peak;
    Level memory_mean;
    Level memory_peak;
    bool operator==(const Hour&) const = default;
  };

  /// A sample from before the last step is passed over.
  void add(Timestamp at, Usage usage);
  /// Where both have a figure, the higher stands. So merging twice does no harm.
  void merge(const Timeline& other);

  /// Summarises the last twelve steps, wherever the clock's hours fall. There must be one.
  Hour last_hour() const;

  bool operator==(const Timeline&) const = default;

  std::vector<Hour> hours;  // Oldest first. The last may still be growing.
  std::vector<Step> steps;
};

}  // namespace davit::rightsizing
