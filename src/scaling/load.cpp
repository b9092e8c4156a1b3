#include "scaling/load.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace davit::scaling {

Load& Load::operator+=(const Load& other) {
  recent_rate += other.recent_rate;
  steady_rate += other.steady_rate;
  in_flight += other.in_flight;
  idle_for = std::min(idle_for, other.idle_for);
  return *this;
}

double Load::rate() const {
  // One standard deviation of the rate that a Poisson stream shows over the recent span.
  const double chance = std::sqrt(recent_rate / to_seconds(recent_span));
  return std::clamp(steady_rate, recent_rate - chance, recent_rate + chance);
}

Load LoadMeter::record(Instant now, std::uint64_t started, int in_flight) {
  if (!samples_.empty() && started < samples_.back().started) samples_.clear();
  const bool was_busy = !samples_.empty() && samples_.back().in_flight > 0;
  if (samples_.empty() || started != samples_.back().started || in_flight > 0 || was_busy) {
    active_at_ = now;
  }
  samples_.push_back({now, started, in_flight});
  while (samples_.size() > 1 && now - samples_[1].at >= Load::steady_span) samples_.pop_front();

  double total = 0;
  int count = 0;
  for (const Sample& sample : samples_) {
    if (now - sample.at >= 1s) continue;
    total += sample.in_flight;
    ++count;
  }
  return {rate_over(Load::recent_span), rate_over(Load::steady_span), total / count,
          now - active_at_};
}

double LoadMeter::rate_over(Duration span) const {
  const Sample& last = samples_.back();
  for (const Sample& sample : samples_ | std::views::reverse) {
    if (last.at - sample.at < span) continue;
    return static_cast<double>(last.started - sample.started) / to_seconds(last.at - sample.at);
  }
  return static_cast<double>(last.started) / to_seconds(span);
}

}  // namespace davit::scaling
