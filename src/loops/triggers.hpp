#pragma once

#include "base/trouble.hpp"
#include "loops/brokers.hpp"
#include "queue/queue.hpp"

namespace davit::loops {

/// The leader's loop: keeps a trigger running for each schedule and topic in the catalog.
class Triggers {
 public:
  /// Without a queue it only says which functions need one.
  Triggers(Catalog& catalog, queue::Queue* queue, Brokers brokers);

  /// Runs for one term as leader, until cancelled.
  Task<> run();
  /// Stops the triggers for good, and lets them finish their messages until the deadline.
  Task<> stop(Instant deadline);

  void write_metrics(MetricsPage& page) const;

 private:
  struct Trigger {
    routes::Stopping stopping;
    std::unique_ptr<routes::Source> source;
    Trouble trouble;
    Job job;
  };

  void follow_catalog(Timestamp since);
  void start(const Subscription& subscription, const Events& events, Timestamp since,
             Trigger& trigger);
  Task<routes::Outcome<>> deliver(const Subscription* subscription, Trigger* trigger,
                                  routes::Exchange& exchange);

  const Catalog& catalog_;
  queue::Queue* queue_;
  Brokers brokers_;
  bool stopped_ = false;
  std::shared_ptr<Condition> changed_ = std::make_shared<Condition>();  // The catalog keeps it.
  std::map<Subscription, Trigger> triggers_;  // A schedule is one whose broker is "cron".
};

}  // namespace davit::loops
