#pragma once

#include "base/budget.hpp"
#include "net/http/exchange.hpp"
#include "routes/endpoint.hpp"

namespace davit::routes {

/// Gives HTTP requests to the routes that start from `platform-http`.
class HttpRoutes {
 public:
  static constexpr std::size_t max_bytes_held = std::size_t{128} << 20U;

  void add(const dsl::Endpoint& from, Handler handle);
  bool empty() const { return routes_.empty(); }
  Task<> serve(http::Exchange& caller);

 private:
  struct Route {
    dsl::Endpoint endpoint;
    Strings segments;
    Strings methods;
    bool matches_prefix;
    Handler handle;

    bool has_path(const Strings& path) const;
  };

  /// Or else the status to refuse with.
  std::expected<const Route*, int> choose(const http::Head& request, const Strings& path) const;

  std::vector<Route> routes_;     // The most specific first.
  Budget bytes_{max_bytes_held};  // Of the requests under way.
  Jobs exchanges_;                // They go on if their caller hangs up.
};

}  // namespace davit::routes
