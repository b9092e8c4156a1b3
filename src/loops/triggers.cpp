#include "loops/triggers.hpp"

#include "base/log.hpp"
#include "base/on_exit.hpp"
#include "loops/cron_trigger.hpp"

namespace davit::loops {

Triggers::Triggers(Catalog& catalog, queue::Queue* queue, Brokers brokers)
    : catalog_(catalog), queue_(queue), brokers_(std::move(brokers)) {
  catalog.observe(
      [changed = changed_](const Key&, const Catalog::Entry&) { changed->notify_all(); });
}

Task<> Triggers::run() {
  const OnExit end_term([this] { triggers_.clear(); });
  // The schedules that it finds may be owed ticks. Those that come later begin then.
  for (Timestamp since;; since = WallClock::now()) {
    follow_catalog(since);
    co_await changed_->wait(after(1s));  // Also to see a trigger that was stopping end.
  }
}

void Triggers::follow_catalog(Timestamp since) {
  if (stopped_) return;
  std::map<Subscription, const Events*> wanted;
  for (const auto& [function, live] : catalog_.all()) {
    const Events& events = live->traffic.events;
    for (Subscription& each : brokers_.subscriptions(function, events.topics)) {
      wanted[std::move(each)] = &events;
    }
    if (!events.schedule.empty()) {
      wanted[{function, "cron", events.schedule + " " + events.time_zone}] = &events;
    }
  }
  for (auto& [subscription, trigger] : triggers_) {
    if (!wanted.contains(subscription)) trigger.stopping.ask();
  }
  std::erase_if(triggers_, [](const auto& entry) {
    return entry.second.stopping.asked() && !entry.second.job.running();
  });
  for (const auto& [subscription, events] : wanted) {
    const auto [entry, is_new] = triggers_.try_emplace(subscription);
    if (is_new) start(entry->first, *events, since, entry->second);
  }
}

void Triggers::start(const Subscription& subscription, const Events& events, Timestamp since,
                     Trigger& trigger) {
  const auto refuse = [&](std::string_view why) {
    trigger.trouble = Trouble(std::string(why));
    log::warn("{}: its trigger {} cannot run: {}", to_string(subscription.function),
              quote(subscription.topic), why);
  };
  if (queue_ == nullptr) {
    refuse(queue::no_queue);
  } else if (subscription.broker == "cron") {
    trigger.job.start(follow_schedule(*queue_, subscription.function, events, since,
                                      trigger.stopping, trigger.trouble));
  } else if (auto source = brokers_.open(subscription)) {
    trigger.source = std::move(*source);
    trigger.job.start(trigger.source->run(
        std::bind_front(&Triggers::deliver, this, &subscription, &trigger), trigger.stopping));
  } else {
    refuse(source.error().message);
  }
}

Task<routes::Outcome<>> Triggers::deliver(const Subscription* subscription, Trigger* trigger,
                                          routes::Exchange& exchange) {
  const Envelope envelope = envelope_of(*subscription, exchange);
  queue::Call call = queue_->new_call(subscription->function, envelope.headers);
  if (!envelope.id.empty()) call.id = envelope.id;
  call.body = View(exchange.body.json).text();

  // The queue keeps no order, and a partition's must hold.
  queue::Dispatcher& dispatcher = queue_->dispatcher();
  auto taken =
      co_await (subscription->broker == "kafka" ? dispatcher.run_in_order(call, trigger->stopping)
                                                : queue_->submit(call, envelope.id));
  // It will never fit in the store, and must not block those behind it.
  if (failed_with(taken, Fault::too_large) && subscription->broker != "kafka") {
    taken = co_await dispatcher.run_in_order(call, trigger->stopping);
  }
  if (trigger->trouble.is_news(taken)) {
    log::warn("{}: a message from {} must wait: {}", to_string(call.function), subscription->broker,
              taken.error().message);
  }
  co_return routes::or_raise(routes::thrown::io, std::move(taken));
}

Task<> Triggers::stop(Instant deadline) {
  stopped_ = true;
  for (auto& [subscription, trigger] : triggers_) trigger.stopping.ask();
  const auto runs = [](const auto& entry) { return entry.second.job.running(); };
  while (std::ranges::any_of(triggers_, runs) && Clock::now() < deadline) co_await sleep_for(10ms);
  triggers_.clear();
}

void Triggers::write_metrics(MetricsPage& page) const {
  for (const auto& [subscription, trigger] : triggers_) {
    const bool up = !trigger.trouble && (!trigger.source || trigger.source->trouble().empty());
    const std::string name = to_string(subscription.function);
    page.gauge(
        {"davit_trigger_up", "1 while a trigger can take messages."},
        {{"broker", subscription.broker}, {"function_name", name}, {"topic", subscription.topic}},
        up ? 1 : 0);
  }
}

}  // namespace davit::loops
