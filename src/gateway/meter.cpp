#include "gateway/meter.hpp"

#include <memory>
#include <utility>

namespace davit::gateway {

Meter::~Meter() {
  for (Series* series = first_; series != nullptr;) delete std::exchange(series, series->next);
}

void Meter::record(int status, Duration duration) {
  while (true) {
    Series* first = first_.load(std::memory_order_acquire);
    for (Series* series = first; series != nullptr; series = series->next) {
      if (series->status != status) continue;
      series->durations.record(duration);
      return;
    }
    auto added = std::make_unique<Series>(status, first);
    if (first_.compare_exchange_strong(first, added.get())) std::ignore = added.release();
  }
}

}  // namespace davit::gateway
