// doTry, onException, redelivery and dead letters.

#include <cmath>

#include "base/log.hpp"
#include "routes/interpreter.hpp"

namespace davit::routes {
namespace {

using Done = Task<Outcome<>>;

constexpr std::array redelivery_headers = {"CamelRedelivered", "CamelRedeliveryCounter",
                                           "CamelRedeliveryMaxCounter"};

bool may_redeliver(const dsl::Route& route) {
  const auto retries = [](const dsl::Redelivery& policy) { return policy.most.value_or(0) != 0; };
  return retries(route.error_handler.redelivery) ||
         std::ranges::any_of(route.on_exception, retries, &dsl::OnException::redelivery);
}

/// The policy in force: the clause's, then the handler's, then Camel's defaults.
class Retries {
 public:
  Retries(const dsl::OnException* clause, const dsl::ErrorHandler& handler)
      : first_(clause != nullptr ? clause->redelivery : handler.redelivery),
        second_(handler.redelivery) {}

  std::int64_t most() const { return first_.most.value_or(second_.most.value_or(0)); }

  Duration pause_before(std::int64_t attempt) const {
    const Duration delay = first_.delay.value_or(second_.delay.value_or(1s));
    const Duration longest = first_.longest_delay.value_or(second_.longest_delay.value_or(60s));
    const bool grows = first_.grows.value_or(second_.grows.value_or(false));
    const double factor = grows ? first_.multiplier.value_or(second_.multiplier.value_or(2)) : 1;
    const double seconds = to_seconds(delay) * std::pow(factor, static_cast<double>(attempt - 1));
    return seconds < to_seconds(longest) ? std::chrono::round<Duration>(seconds * 1.0s) : longest;
  }

 private:
  const dsl::Redelivery& first_;
  const dsl::Redelivery& second_;
};

void note_caught(Exchange& exchange, const Exception& failure) {
  exchange.caught = failure;
  exchange.properties.set("CamelExceptionCaught", to_string(failure));
}

void restore(Exchange& exchange, dsl::Original original) {
  if (original == dsl::Original::nothing || !exchange.original) return;
  exchange.body = exchange.original->body;
  if (original == dsl::Original::message) exchange.headers = exchange.original->headers;
}

}  // namespace

/// How near the clause's class is to that of the failure, if the clause is for it at all.
std::optional<int> Interpreter::fit(const dsl::Catch& clause, const Exception& failure,
                                    Exchange& exchange) {
  std::optional<int> nearest;
  for (const std::string_view wanted : clause.types) {
    for (const std::string_view type : {failure.cause, failure.type}) {
      const auto distance = dsl::exception_distance(type, wanted);
      if (distance && (!nearest || distance < nearest)) nearest = distance;
    }
  }
  if (!nearest || !clause.condition) return nearest;
  auto before = std::exchange(exchange.caught, failure);
  const bool holds = evaluator_.holds(*clause.condition, exchange).value_or(false);
  exchange.caught = std::move(before);
  return holds ? nearest : std::nullopt;
}

Done Interpreter::perform(const dsl::Try& step, Exchange& exchange, Guard) {
  auto outcome = co_await run(step.steps, exchange, Guard::off);
  for (const dsl::Catch& clause : step.catches) {
    if (outcome || !fit(clause, outcome.error(), exchange)) continue;
    note_caught(exchange, outcome.error());
    outcome = co_await run(clause.steps, exchange, Guard::off);
    break;
  }
  if (!outcome) note_caught(exchange, outcome.error());
  const bool stopped = std::exchange(exchange.stopped, false);
  CO_TRY(co_await run(step.finally, exchange, Guard::off));
  exchange.stopped |= stopped;
  co_return outcome;
}

const dsl::OnException* Interpreter::clause_for(const Exception& failure, Exchange& exchange) {
  const dsl::OnException* best = nullptr;
  std::optional<int> nearest;
  for (const auto& each : exchange.route->on_exception) {
    const auto distance = fit(each->clause, failure, exchange);
    if (!distance || (nearest && distance >= nearest)) continue;
    nearest = distance;
    best = each.get();
  }
  return best;
}

Done Interpreter::run_guarded(const dsl::Step& step, Exchange& exchange) {
  const dsl::Route& route = *exchange.route;
  const auto before = may_redeliver(route) ? std::make_unique<Message>(exchange) : nullptr;
  for (std::int64_t attempt = 1;; ++attempt) {
    auto outcome = co_await perform(step, exchange, Guard::on);
    if (outcome || outcome.error().exhausted) co_return outcome;

    const dsl::OnException* clause = clause_for(outcome.error(), exchange);
    const Retries retries(clause, route.error_handler);
    if (retries.most() >= 0 && attempt > retries.most()) {
      co_return co_await give_up(std::move(outcome).error(), clause, exchange);
    }
    co_await sleep_for(retries.pause_before(attempt));
    static_cast<Message&>(exchange) = *before;
    exchange.headers.set("CamelRedelivered", true);
    exchange.headers.set("CamelRedeliveryCounter", attempt);
    if (retries.most() > 0) exchange.headers.set("CamelRedeliveryMaxCounter", retries.most());
  }
}

Done Interpreter::give_up(Exception failure, const dsl::OnException* clause, Exchange& exchange) {
  const dsl::Route& route = *exchange.route;
  const dsl::ErrorHandler& handler = route.error_handler;
  note_caught(exchange, failure);
  exchange.properties.set("CamelFailureRouteId", route.id);
  const auto is_set = [&](const std::optional<dsl::Expression>& condition) {
    return condition && evaluator_.holds(*condition, exchange).value_or(false);
  };
  const bool continued = clause != nullptr && is_set(clause->continued);
  const bool has_steps = clause != nullptr && !clause->clause.steps.empty();
  const bool is_dead_letter = handler.dead_letters && !has_steps && !continued;
  const bool handled = is_dead_letter || (clause != nullptr && is_set(clause->handled));
  if (handled || continued) {
    for (const char* name : redelivery_headers) exchange.headers.erase(name);
  }
  restore(exchange, std::max(handler.original,
                             clause != nullptr ? clause->original : dsl::Original::nothing));

  Outcome<> handling;
  if (std::ranges::count(exchange.failing_routes, &route) > 0) {
    handling = std::unexpected(failure);  // Its own handling has led here, and would again.
  } else if (has_steps || is_dead_letter) {
    exchange.failing_routes.push_back(&route);
    handling = co_await (has_steps ? run(clause->clause.steps, exchange, Guard::off)
                                   : perform(*handler.dead_letters, exchange, Guard::off));
    exchange.failing_routes.pop_back();
  }
  if (!handling) {
    // Camel would drop a dead letter that cannot be sent. As a failure, its source can try again.
    log::error("{}: cannot handle {}", route.id, to_string(failure));
    failure = std::move(handling).error();
  } else if (handled || continued) {
    exchange.handled = handled;
    exchange.stopped |= handled;
    co_return {};
  }
  failure.exhausted = true;
  co_return std::unexpected(std::move(failure));
}

}  // namespace davit::routes
