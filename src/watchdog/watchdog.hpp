#pragma once

#include "base/metrics.hpp"
#include "net/http/server.hpp"
#include "watchdog/handler.hpp"

namespace davit::watchdog {

/// What all modes share: health, the limit on calls, metrics and a clean stop.
class Watchdog {
 public:
  explicit Watchdog(Settings settings);

  /// Serves until SIGTERM, or until the function's server fails.
  Task<Result<>> run();

 private:
  Task<> handle(http::Exchange& exchange);
  Task<http::Response> check(const http::Head& request);
  Task<> serve_metrics(http::Exchange& exchange);
  Task<> serve_until_stopped(UniqueFd listener);
  Task<> await_failure();
  Limit limit_for(const http::Head& request) const;
  void record(const http::Exchange& exchange, Duration duration);
  bool healthy() const;
  bool full() const { return settings_.max_inflight > 0 && in_flight_ >= settings_.max_inflight; }

  Settings settings_;
  std::unique_ptr<Handler> handler_;
  std::map<std::pair<int, std::string_view>, Histogram> durations_;  // By status and method.
  int in_flight_ = 0;
  Instant last_call_;
  bool stopping_ = false;
  Result<> outcome_;
  http::Server server_;
  http::Server metrics_server_;
};

}  // namespace davit::watchdog
