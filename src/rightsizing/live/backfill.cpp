#include "rightsizing/live/backfill.hpp"

namespace davit::rightsizing {

Task<Result<Ledger>> read_past(usage::Prometheus& prometheus, std::string ns, Heirs heirs,
                               std::size_t pods) {
  constexpr Duration step = usage::Prometheus::step;
  constexpr Duration back = Timeline::most_hours * 1h;
  // About 10 MiB of parsed reply, if each pod has two containers.
  const auto steps_at_once =
      std::clamp<std::int64_t>(20'000 / static_cast<std::int64_t>(pods + 1), 12, back / step);

  CO_TRY_LET(owners, co_await prometheus.owners(ns, back));
  heirs.learn_owners(std::move(owners));
  Ledger ledger;
  const Timestamp now = WallClock::now();
  for (Timestamp first = now - back + step; first <= now; first += steps_at_once * step) {
    const Timestamp last = std::min(now, first + (steps_at_once - 1) * step);
    CO_TRY_LET(past, co_await prometheus.usage(ns, first, last));
    heirs.record(past, ledger);
  }
  co_return ledger;
}

}  // namespace davit::rightsizing
