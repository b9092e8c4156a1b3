#include "loops/cron_trigger.hpp"

#include "base/log.hpp"
#include "dsl/cron.hpp"
#include "routes/endpoints/clock.hpp"

namespace davit::loops {
namespace {

// An older tick is passed over. It must be within what the store remembers of calls.
constexpr Duration latest_tick = queue::Store::memory_of_once / 2;

class CronTrigger {
 public:
  CronTrigger(queue::Queue& queue, Key function, const Events& events, Timestamp since)
      : queue_(queue),
        function_(std::move(function)),
        since_(since),
        name_(fmt::format("{} {} {}", to_string(function_), events.time_zone, events.schedule)) {}

  Task<Result<>> run(const dsl::Schedule& schedule, dsl::TimeZone zone, routes::Stopping& stopping,
                     Trouble& trouble) {
    CO_TRY_LET(stored, co_await queue_.store().last_tick(name_));
    Timestamp last = std::max(stored.value_or(began_), since_);
    if (last != stored) CO_TRY(co_await queue_.store().set_last_tick(name_, last));
    while (const auto tick = schedule.next(std::max(last, WallClock::now() - latest_tick), zone)) {
      if (*tick > WallClock::now()) trouble.end();  // It has caught up.
      if (!co_await routes::sleep_until_shown(*tick, stopping)) break;
      CO_TRY(co_await fire(*tick));
      last = *tick;
    }
    co_return {};
  }

 private:
  Task<Result<>> fire(Timestamp tick) {
    const std::string time = format_timestamp(tick);
    const queue::Call call = queue_.new_call(function_, {{"X-Connector", "cron-connector"},
                                                         {"X-Topic", "cron-function"},
                                                         {"X-Scheduled-Time", time}});
    // Its id stays random, as whoever knows that can cancel it.
    CO_TRY(co_await queue_.submit(call, fmt::format("cron-{}-{}", to_string(function_), time)));
    co_return co_await queue_.store().set_last_tick(name_, tick);
  }

  queue::Queue& queue_;
  Key function_;
  Timestamp since_;
  std::string name_;
  Timestamp began_ = WallClock::now();
};

}  // namespace

Task<> follow_schedule(queue::Queue& queue, Key function, Events events, Timestamp since,
                       routes::Stopping& stopping, Trouble& trouble) {
  const auto schedule = dsl::Schedule::parse(events.schedule, dsl::Schedule::Dialect::posix);
  const auto zone = dsl::time_zone_named(events.time_zone);
  if (!schedule || !zone) co_return;  // The dialect has refused these.
  CronTrigger trigger(queue, function, events, since);
  for (Backoff backoff(250ms, 5s); !stopping.asked();) {
    const auto ended = co_await trigger.run(*schedule, *zone, stopping, trouble);
    if (ended) break;
    if (trouble.is_news(ended)) {
      log::warn("{}: its schedule is held up: {}", to_string(function), trouble.text());
    }
    co_await stopping.sleep_until(after(backoff.next()));
  }
}

}  // namespace davit::loops
