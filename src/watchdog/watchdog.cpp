#include "watchdog/watchdog.hpp"

#include <fcntl.h>

#include "base/on_exit.hpp"
#include "base/version.hpp"
#include "net/http/relay.hpp"
#include "net/process_table.hpp"
#include "net/signals.hpp"
#include "watchdog/output.hpp"

namespace davit::watchdog {
namespace {

// With no healthcheck_interval, a stopping watchdog goes on accepting until calls stop coming.
constexpr Duration quiet_before_stopping = 1s;
constexpr Duration longest_linger = 30s;

Result<std::unique_ptr<Handler>> make_handler(const Settings& settings) {
  if (settings.mode == Mode::http) return make_http_handler(settings);
  return settings.mode == Mode::static_files ? make_static_handler(settings)
                                             : make_fork_handler(settings);
}

Result<UniqueFd> open_listener(const Settings& settings) {
  if (settings.listen_fd < 0) return net::listen_on({"", settings.port});
  if (::fcntl(settings.listen_fd, F_SETFL, O_NONBLOCK) != 0) return fail_errno("davit_listen_fd");
  return UniqueFd(settings.listen_fd);
}

/// The pipe closes when `davit up` ends, however it ends.
Task<> die_with_supervisor(UniqueFd lifeline) {
  ::fcntl(lifeline.get(), F_SETFL, O_NONBLOCK);
  net::Stream pipe(Descriptor(std::move(lifeline)), net::Stream::Kind::pipe);
  while (co_await pipe.fill(never)) {
  }
  net::kill_session(::getpid());
  ::_exit(1);
}

/// Callers choose the method, so only the usual ones become label values.
std::string_view method_label(std::string_view method) {
  static constexpr auto known =
      std::to_array<std::string_view>({"get", "post", "put", "delete", "head", "patch", "options"});
  const auto* found =
      std::ranges::find_if(known, [&](auto name) { return equals_ignoring_case(name, method); });
  return found != known.end() ? *found : "unknown";
}

}  // namespace

Watchdog::Watchdog(Settings settings)
    : settings_(std::move(settings)),
      server_(Loop::current(), std::bind_front(&Watchdog::handle, this)),
      metrics_server_(Loop::current(), std::bind_front(&Watchdog::serve_metrics, this)) {}

Task<Result<>> Watchdog::run() {
  Jobs background;
  if (settings_.lifeline_fd >= 0) {
    background.start(die_with_supervisor(UniqueFd(settings_.lifeline_fd)));
  }
  CO_TRY_LET(listener, open_listener(settings_));
  CO_TRY_LET(handler, make_handler(settings_));
  handler_ = std::move(handler);
  if (settings_.metrics_port != 0) {
    if (auto metrics = net::listen_on({"", settings_.metrics_port})) {
      background.start(http::Server::accept(std::move(*metrics), {&metrics_server_}));
    } else {
      say("No metrics: " + metrics.error().message);
    }
  }
  if (!settings_.lock_file.empty() && !UniqueFd(::creat(settings_.lock_file.c_str(), 0644))) {
    say(fail_errno("No lock file: cannot write " + settings_.lock_file.string()).error().message);
    settings_.lock_file.clear();
  }
  say(fmt::format("davit-watchdog {} is listening on port {}", version(),
                  net::local_address(listener.get()).port));

  co_await first_of(await_failure(), serve_until_stopped(std::move(listener)));
  ::unlink(settings_.lock_file.c_str());
  if (!outcome_) co_await server_.drain(after(200ms));  // Calls under way get their error.
  co_await handler_->stop();
  co_return outcome_;
}

Task<> Watchdog::await_failure() {
  outcome_ = fail(Fault::unavailable, "{}", co_await handler_->failure());
}

Task<> Watchdog::serve_until_stopped(UniqueFd listener) {
  Job acceptor;
  acceptor.start(http::Server::accept(std::move(listener), {&server_}));
  co_await net::stop_signal();
  say("Stopping: finishing the calls under way");
  stopping_ = true;
  ::unlink(settings_.lock_file.c_str());
  server_.stop_keeping_alive();
  const Instant latest = after(settings_.healthcheck_interval.value_or(longest_linger));
  while (Clock::now() < latest &&
         (settings_.healthcheck_interval || Clock::now() < last_call_ + quiet_before_stopping)) {
    co_await sleep_for(20ms);
  }
  acceptor.cancel();
  co_await server_.drain(settings_.call_limit.from(after(1s)));
}

bool Watchdog::healthy() const {
  return !stopping_ &&
         (settings_.lock_file.empty() || ::access(settings_.lock_file.c_str(), F_OK) == 0);
}

Task<http::Response> Watchdog::check(const http::Head& request) {
  int status = healthy() ? 200 : 503;
  if (status == 200 && request.path() == "/_/ready") {
    status = full() ? 429 : co_await handler_->readiness();
  } else if (status == 200 && request.headers.find("X-Davit-Probe") &&
             !co_await handler_->started()) {
    status = 503;
  }
  co_return http::Response{
      status, {{"Content-Type", "text/plain"}}, std::string(http::reason_phrase(status))};
}

Limit Watchdog::limit_for(const http::Head& request) const {
  const Duration asked = parse_duration(request.headers["X-Timeout"]).value_or(0s);
  return settings_.call_limit.or_sooner({asked, "X-Timeout"});
}

Task<> Watchdog::handle(http::Exchange& exchange) {
  const http::Head& request = exchange.request();
  if (request.path() == "/_/health" || request.path() == "/_/ready") {
    co_return co_await exchange.respond(co_await check(request));
  }

  last_call_ = Clock::now();
  const Limit limit = limit_for(request);
  const Call call{exchange, last_call_, limit, limit.or_sooner(settings_.read_limit)};
  const OnExit measure([&] { record(exchange, Clock::now() - call.started); });
  if (full()) {
    co_return co_await call.refuse(
        429, fmt::format("the function is busy with {} calls, its max_inflight",
                         settings_.max_inflight));
  }
  ++in_flight_;
  const OnExit leave([this] { --in_flight_; });
  co_await handler_->handle(call);
}

void Watchdog::record(const http::Exchange& exchange, Duration duration) {
  durations_[{exchange.status() != 0 ? exchange.status() : http::status_caller_left,
              method_label(exchange.request().method)}]
      .record(duration);
}

Task<> Watchdog::serve_metrics(http::Exchange& exchange) {
  if (exchange.request().path() != "/metrics") {
    return exchange.respond(http::text_response(404, "not found"));
  }
  MetricsPage page;
  page.gauge({"http_requests_in_flight", "Calls under way."}, {}, in_flight_);
  for (const auto& [series, durations] : durations_) {
    const std::string code = std::to_string(series.first);
    const MetricsPage::Labels labels = {{"code", code}, {"method", series.second}};
    page.counter({"http_requests_total", "Calls that have ended."}, labels, durations.count());
    page.histogram({"http_request_duration_seconds", "Time spent on calls."}, labels, durations);
  }
  return exchange.respond({200, {{"Content-Type", MetricsPage::content_type}}, page.text()});
}

}  // namespace davit::watchdog
