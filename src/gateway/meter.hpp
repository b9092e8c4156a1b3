#pragma once

#include <atomic>

#include "base/metrics.hpp"

namespace davit::gateway {

/// One function's counts. Every worker writes them, with no lock.
class Meter {
 public:
  Meter() = default;
  Meter(const Meter&) = delete;
  Meter& operator=(const Meter&) = delete;
  ~Meter();

  void record(int status, Duration duration);

  template <class Visit>
  void for_each_status(Visit visit) const {
    for (const Series* series = first_; series != nullptr; series = series->next) {
      visit(series->status, series->durations);
    }
  }

  std::atomic<std::uint64_t> started = 0;
  std::atomic<int> in_flight = 0;
  std::atomic<int> waiting = 0;
  std::atomic<bool> attended = false;  // The control thread knows that calls are waiting.

 private:
  struct Series {
    int status;
    Series* next;
    Histogram durations;
  };
  std::atomic<Series*> first_ = nullptr;  // The list only grows.
};

}  // namespace davit::gateway
