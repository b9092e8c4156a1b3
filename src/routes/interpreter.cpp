// The steps. What follows when one fails is in error_handling.cpp.

#include "routes/interpreter.hpp"

#include "base/crypto.hpp"
#include "base/log.hpp"

namespace davit::routes {
namespace {

using Done = Task<Outcome<>>;

constexpr int max_depth = 200;
constexpr int steps_for_each_turn = 4096;

dsl::Fields& fields_for(std::string_view name, dsl::Slot slot, Exchange& exchange,
                        Evaluator& evaluator) {
  if (slot == dsl::Slot::variable && name.starts_with(dsl::global_prefix))
    return evaluator.global_variables;
  if (slot == dsl::Slot::header) return exchange.headers;
  return slot == dsl::Slot::property ? exchange.properties : exchange.variables;
}

/// Keeps track of the branches of a split or multicast.
class Branches {
 public:
  Branches(Exchange& whole, bool stop_on_exception)
      : whole_(whole), stop_on_exception_(stop_on_exception) {}

  /// False if no more are to run.
  bool record(Outcome<> result, Exchange& branch, std::size_t index) {
    if (!result && stop_on_exception_) {
      Exception& failure = result.error();
      failure.message =
          fmt::format("Multicast processing failed for number {}. Caused by: [{} - {}]", index,
                      failure.type, failure.message);
      failure.cause = std::exchange(failure.type, thrown::exchange);
    } else if (branch.handled && stop_on_exception_) {
      whole_ = branch;
    }
    if (!result) outcome = std::move(result);
    return !stop_on_exception_ || (outcome && !branch.handled);
  }

  Outcome<> outcome;

 private:
  Exchange& whole_;
  bool stop_on_exception_;
};

}  // namespace

Done Interpreter::run(const dsl::Route& route, Exchange& exchange) {
  if (exchange.depth >= max_depth) {
    co_return raise(thrown::illegal_state, "routes call each other more than {} deep", max_depth);
  }
  const dsl::Route* caller = std::exchange(exchange.route, &route);
  ++exchange.depth;
  auto outcome =
      co_await run(route.steps, exchange, route.error_handler.enabled ? Guard::on : Guard::off);
  --exchange.depth;
  if (caller != nullptr) exchange.route = caller;
  co_return outcome;
}

// Steps that never wait would keep probes and signals from being seen.
Task<> Interpreter::share_the_loop() {
  steps_in_this_turn_ = 0;
  return sleep_for(0s);
}

Done Interpreter::run(const dsl::Steps& steps, Exchange& exchange, Guard guard) {
  steps_in_this_turn_ += 1 + static_cast<int>(steps.size());
  if (steps_in_this_turn_ > steps_for_each_turn) co_await share_the_loop();
  for (const dsl::Step& step : steps) {
    if (exchange.stopped) break;
    CO_TRY(co_await run(step, exchange, guard));
  }
  co_return {};
}

Done Interpreter::run(const dsl::Step& step, Exchange& exchange, Guard guard) {
  return guard == Guard::on ? run_guarded(step, exchange) : perform(step, exchange, guard);
}

Done Interpreter::perform(const dsl::Step& step, Exchange& exchange, Guard guard) {
  return std::visit([&](const auto& action) { return perform(action, exchange, guard); },
                    step.action);
}

Done Interpreter::perform(const dsl::Set& step, Exchange& exchange, Guard) {
  CO_TRY_LET(value, evaluator_.value(step.value, exchange));
  if (step.slot == dsl::Slot::body) {
    exchange.body = std::move(value);
  } else {
    CO_TRY_LET(name, evaluator_.text(step.name, exchange));
    fields_for(name, step.slot, exchange, evaluator_).set(name, std::move(value));
  }
  co_return {};
}

Done Interpreter::perform(const dsl::Remove& step, Exchange& exchange, Guard) {
  dsl::Fields& fields = fields_for(step.pattern, step.slot, exchange, evaluator_);
  if (step.exact) {
    fields.erase(step.pattern);
  } else {
    fields.erase_if([&](std::string_view name) {
      return dsl::name_fits(name, step.pattern) && !dsl::name_fits(name, step.except);
    });
  }
  co_return {};
}

Done Interpreter::perform(const dsl::Log& step, Exchange& exchange, Guard) {
  if (!journal_.wants(step.level)) co_return {};
  CO_TRY_LET(message, evaluator_.value(step.message, exchange));
  journal_.write(step.level, step.logger.empty() ? exchange.route->id : step.logger,
                 message.is_null() ? "null" : message.text());
  co_return {};
}

Done Interpreter::perform(const dsl::Send& step, Exchange& exchange, Guard) {
  const bool expected_reply = exchange.expects_reply;
  exchange.expects_reply = step.expects_reply.value_or(expected_reply);
  auto outcome = co_await outside_.sinks[step.target]->send(exchange);
  exchange.expects_reply = expected_reply;
  co_return outcome;
}

Done Interpreter::perform(const dsl::SendDynamic& step, Exchange& exchange, Guard) {
  CO_TRY_LET(address, evaluator_.text(step.uri, exchange));
  dsl::Uri uri = dsl::parse_uri(address);
  for (const auto& [name, expression] : step.parameters) {
    CO_TRY_LET(value, evaluator_.text(expression, exchange));
    uri.parameters.emplace_back(name, std::move(value));
  }
  const auto sink = outside_.open(uri);
  if (!sink) {
    const bool needs_jvm = failed_with(sink, Fault::unsupported);
    const std::string why = sink.error().message + (needs_jvm ? " needs the JVM" : "");
    if (!step.ignore_invalid) co_return raise(thrown::bad_endpoint, "{}", why);
    // Camel might have sent this one.
    if (needs_jvm) log::warn("{}: a message is not sent: {}", exchange.route->id, why);
    co_return {};
  }
  if (!step.taps) co_return co_await (*sink)->send(exchange);
  Exchange copy = exchange.branch(exchange.body);
  copy.expects_reply = false;
  co_await outside_.send_aside(std::move(copy), *sink);
  co_return {};
}

Done Interpreter::perform(const dsl::Choice& step, Exchange& exchange, Guard guard) {
  for (const auto& [condition, steps] : step.branches) {
    CO_TRY_LET(holds, evaluator_.holds(condition, exchange));
    if (holds) co_return co_await run(steps, exchange, guard);
  }
  co_return co_await run(step.otherwise, exchange, guard);
}

Done Interpreter::perform(const dsl::Split& step, Exchange& exchange, Guard guard) {
  CO_TRY_LET(whole, evaluator_.value(step.parts, exchange));
  std::vector<Value> parts = parts_of(std::move(whole), step.delimiter);
  Branches branches(exchange, step.stop_on_exception);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const bool last = i + 1 == parts.size();
    Exchange part = exchange.branch(std::move(parts[i]));
    part.properties.set("CamelSplitComplete", last);
    part.properties.set("CamelSplitIndex", static_cast<std::int64_t>(i));
    part.properties.set("CamelSplitSize", last || !step.streaming ? std::ssize(parts) : Value());
    if (!branches.record(co_await run(step.steps, part, guard), part, i)) break;
  }
  co_return branches.outcome;
}

Done Interpreter::perform(const dsl::Multicast& step, Exchange& exchange, Guard guard) {
  Branches branches(exchange, step.stop_on_exception);
  for (std::size_t i = 0; i < step.steps.size(); ++i) {
    const bool last = i + 1 == step.steps.size();
    Exchange copy = exchange.branch(exchange.body);
    copy.properties.set("CamelMulticastComplete", last);
    copy.properties.set("CamelMulticastIndex", static_cast<std::int64_t>(i));
    if (!branches.record(co_await run(step.steps[i], copy, guard), copy, i)) break;
    if (!last) continue;
    copy.number = exchange.number;
    copy.original = exchange.original;
    exchange = std::move(copy);
  }
  co_return branches.outcome;
}

Done Interpreter::perform(const dsl::Loop& step, Exchange& exchange, Guard guard) {
  std::int64_t count = INT64_MAX;
  if (!step.do_while) {
    CO_TRY_LET(size, evaluator_.value(converted(step.count, dsl::Type::integer), exchange));
    count = View(size.json).integer();
    exchange.properties.set("CamelLoopSize", count);
  }
  for (std::int64_t i = 0; i < count && !exchange.stopped; ++i) {
    CO_TRY_LET(goes_on, step.do_while ? evaluator_.holds(step.count, exchange) : true);
    if (!goes_on) break;
    exchange.properties.set("CamelLoopIndex", i);
    CO_TRY(co_await run(step.steps, exchange, guard));
  }
  co_return {};
}

Done Interpreter::perform(const dsl::Throw& step, Exchange& exchange, Guard) {
  CO_TRY_LET(message, evaluator_.text(step.message, exchange));
  co_return raise(step.type, "{}", message);
}

Done Interpreter::perform(const dsl::Delay& step, Exchange& exchange, Guard) {
  CO_TRY_LET(text, evaluator_.text(step.milliseconds, exchange));
  const auto length = text.empty() ? 0s : dsl::parse_camel_duration(text);
  if (!length)
    co_return raise(thrown::conversion, "{} is not a number of milliseconds", quote(text));
  if (*length > 0s) co_await sleep_for(*length);
  co_return {};
}

Done Interpreter::perform(const dsl::Stop&, Exchange& exchange, Guard) {
  exchange.stopped = true;
  co_return {};
}

Done Interpreter::perform(const dsl::Marshal& step, Exchange& exchange, Guard) {
  Value& body = exchange.body;
  if (body.form == Value::Form::bytes) body = to_base64(body.text());
  body = {dsl::to_jackson(body.json, step.pretty), Value::Form::stream};
  exchange.headers.set("Content-Type", "application/json");
  co_return {};
}

Done Interpreter::perform(const dsl::Unmarshal& step, Exchange& exchange, Guard) {
  Value& body = exchange.body;
  if (body.is_null()) {
    if (step.allow_null) co_return {};
    co_return raise(thrown::payload, "there is no body to unmarshal");
  }
  if (body.form == Value::Form::node) {
    body.form = Value::Form::plain;
  } else {
    CO_TRY_LET(parsed, or_raise(thrown::bad_json, parse_json(body.text())));
    body = std::move(parsed);
  }
  co_return {};
}

}  // namespace davit::routes
