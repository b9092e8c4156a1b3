#pragma once

#include "api/request.hpp"
#include "base/metrics.hpp"
#include "gateway/credentials.hpp"

namespace davit::api {

/// Answers every request to the gateway that is not a call: turns away browsers and strangers, and
/// finds the route.
class Management {
 public:
  Management(Backend backend, gateway::Credentials credentials)
      : backend_(std::move(backend)), credentials_(std::move(credentials)) {}

  Task<> handle(http::Exchange& exchange);
  void write_metrics(MetricsPage& page) const;

 private:
  struct Series {
    std::string_view path;
    std::string_view method;
    int status;
    auto operator<=>(const Series&) const = default;
  };

  std::optional<http::Response> refuse(const http::Head& head) const;
  Task<> dispatch(http::Exchange& exchange);
  Reply take_load_report(http::Exchange& exchange);

  Backend backend_;
  gateway::Credentials credentials_;
  std::map<Series, Histogram> durations_;
};

}  // namespace davit::api
