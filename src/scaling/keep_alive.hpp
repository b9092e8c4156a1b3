#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace davit::scaling {

using Minute = std::int64_t;  // since the Unix epoch, or a trace's step

// A fixed timeout wastes memory on timers and lets rarely called functions go cold. This learns
// the gaps between one function's calls and plans the minutes after each call in which a replica
// is worth keeping, or starting ahead of the next call. Not synchronised.
class KeepAlive {
 public:
  // Repeats of a minute, and minutes older than the last, are ignored.
  void record_call(Minute minute);

  // Should a replica be up when this minute begins? False with no history; true up to the last
  // call's minute. Constant time. To allow for start-up time, also ask about the next minute.
  [[nodiscard]] bool warm(Minute minute) const;

  [[nodiscard]] std::optional<Minute> last_call() const { return last_call_; }

  // One line of ASCII, at most about 2 KB, from which load() restores the same decisions.
  [[nodiscard]] std::string save() const;

  // Returns nullopt for damaged text or an unknown version; start afresh in that case.
  [[nodiscard]] static std::optional<KeepAlive> load(std::string_view saved);

 private:
  using Gap = std::uint32_t;  // minutes from one called minute to the next

  // Covers a daily timer, even one that a clock change delays by an hour.
  static constexpr Gap horizon = 26 * 60;
  static constexpr Gap beyond_horizon = horizon + 1;

  struct Bucket {
    Gap gap;
    std::uint32_t weight;  // a decayed count; an integer, so that save() loses nothing
  };

  [[nodiscard]] Gap gap_until(Minute minute) const;
  [[nodiscard]] bool batch_is_full() const;
  void learn_pending();
  void decay();
  [[nodiscard]] std::vector<double> gap_likelihoods() const;
  void replan();

  std::optional<Minute> last_call_;
  std::vector<Bucket> histogram_;  // sorted by gap
  // Gaps wait here between plans, so the plan follows from histogram_ alone and is never saved.
  std::vector<Gap> pending_;
  std::bitset<beyond_horizon + 1> plan_;  // indexed by minutes since the last call
};

}  // namespace davit::scaling
