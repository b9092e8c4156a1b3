#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace davit::scaling {

// Replays one function's calls through KeepAlive. Element t says whether a replica was warm when
// minute t began, decided from the minutes before t only.
[[nodiscard]] std::vector<bool> keep_alive_decisions(
    std::span<const std::int64_t> calls_per_minute);

// The same for a timeout: warm for the given number of minutes after each call.
[[nodiscard]] std::vector<bool> fixed_decisions(std::span<const std::int64_t> calls_per_minute,
                                                int minutes);

struct KeepAliveScore {
  std::int64_t calls = 0;
  std::int64_t cold_calls = 0;
  std::int64_t idle_minutes = 0;  // minutes that began warm, whether or not a call came
  std::int64_t starts = 0;        // cold calls plus pre-warms

  KeepAliveScore& operator+=(const KeepAliveScore& other);
  bool operator==(const KeepAliveScore&) const = default;
};

// Assumes one replica and instant calls at the start of their minute, so only a minute's first
// call can be cold. The first day (or eighth, if that is shorter) is history only, except that the
// gap which spans its end is charged in full. A function with no call after that scores zero.
// Minutes missing from `warm` count as cold.
[[nodiscard]] KeepAliveScore score(std::span<const std::int64_t> calls_per_minute,
                                   const std::vector<bool>& warm);

}  // namespace davit::scaling
