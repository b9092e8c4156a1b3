#pragma once

#include "routes/endpoint.hpp"
#include "routes/evaluator.hpp"
#include "routes/journal.hpp"

namespace davit::routes {

/// Takes exchanges through the steps of routes, and through their error handlers.
class Interpreter {
 public:
  /// What the steps need of the engine.
  struct Outside {
    std::vector<std::shared_ptr<Sink>> sinks;  // For the program's producers.
    std::function<Result<std::shared_ptr<Sink>>(const dsl::Uri&)> open;
    std::function<Task<>(Exchange, std::shared_ptr<Sink>)> send_aside;
  };

  Interpreter(Evaluator& evaluator, Journal& journal, const Outside& outside)
      : evaluator_(evaluator), journal_(journal), outside_(outside) {}

  Task<Outcome<>> run(const dsl::Route& route, Exchange& exchange);

 private:
  /// Whether the route's error handler watches over steps. In `doTry` it does not.
  enum class Guard : std::uint8_t { on, off };
  using Done = Task<Outcome<>>;

  Done run(const dsl::Steps& steps, Exchange& exchange, Guard guard);
  Done run(const dsl::Step& step, Exchange& exchange, Guard guard);
  Done perform(const dsl::Step& step, Exchange& exchange, Guard guard);

  Done perform(const dsl::Set& step, Exchange& exchange, Guard guard);
  Done perform(const dsl::Remove& step, Exchange& exchange, Guard guard);
  Done perform(const dsl::Log& step, Exchange& exchange, Guard guard);
  Done perform(const dsl::Send& step, Exchange& exchange, Guard guard);
  Done perform(const dsl::SendDynamic& step, Exchange& exchange, Guard guard);
  Done perform(const dsl::Choice& step, Exchange& exchange, Guard guard);
  Done perform(const dsl::Split& step, Exchange& exchange, Guard guard);
  Done perform(const dsl::Multicast& step, Exchange& exchange, Guard guard);
  Done perform(const dsl::Loop& step, Exchange& exchange, Guard guard);
  Done perform(const dsl::Try& step, Exchange& exchange, Guard guard);
  Done perform(const dsl::Throw& step, Exchange& exchange, Guard guard);
  Done perform(const dsl::Delay& step, Exchange& exchange, Guard guard);
  Done perform(const dsl::Stop& step, Exchange& exchange, Guard guard);
  Done perform(const dsl::Marshal& step, Exchange& exchange, Guard guard);
  Done perform(const dsl::Unmarshal& step, Exchange& exchange, Guard guard);

  Done run_guarded(const dsl::Step& step, Exchange& exchange);
  Done give_up(Exception failure, const dsl::OnException* clause, Exchange& exchange);
  const dsl::OnException* clause_for(const Exception& failure, Exchange& exchange);
  std::optional<int> fit(const dsl::Catch& clause, const Exception& failure, Exchange& exchange);
  Task<> share_the_loop();

  Evaluator& evaluator_;
  Journal& journal_;
  const Outside& outside_;
  int steps_in_this_turn_ = 0;
};

}  // namespace davit::routes
