#include "gateway/gateway.hpp"

namespace davit::gateway {
namespace {

using Metric = MetricsPage::Metric;

// The names that start with gateway_ are OpenFaaS's, so that its dashboards keep working.
constexpr Metric started{"gateway_function_invocation_started", "Calls that have arrived."};
constexpr Metric finished{"gateway_function_invocation_total", "Calls that have ended, by status."};
constexpr Metric seconds{"gateway_functions_seconds", "Time from a call's arrival to its end."};
constexpr Metric desired{"gateway_service_count", "Replicas that are wanted."};
constexpr Metric ready{"gateway_service_ready_count", "Replicas that are ready."};
constexpr Metric minimum{"gateway_service_min", "The least number of replicas while awake."};
constexpr Metric in_flight{"davit_calls_in_flight", "Calls under way, with those that wait."};
constexpr Metric waiting{"davit_calls_waiting", "Calls that wait for a replica."};
constexpr Metric ejected{"davit_replicas_ejected",
                         "Ready replicas that are avoided as they do not answer."};
constexpr Metric pool_calls{"davit_pool_calls_total", "Calls that a pool has answered."};
constexpr Metric pool_weight{"davit_pool_weight", "A pool's parts of the calls."};
constexpr Metric pool_desired{"davit_pool_replicas", "A pool's replicas that are wanted."};
constexpr Metric pool_ready{"davit_pool_ready_replicas", "A pool's replicas that are ready."};

void write_route(MetricsPage& page, const Route& route) {
  const LiveWorkload& live = *route.live;
  const std::string name = to_string(live.key);
  const MetricsPage::Label function{"function_name", name};
  page.counter(started, {function}, route.meter->started);
  route.meter->for_each_status([&](int status, const Histogram& durations) {
    const std::string code = std::to_string(status);
    page.counter(finished, {{"code", code}, function}, durations.count());
    page.histogram(seconds, {{"code", code}, function}, durations);
  });
  page.gauge(desired, {function}, live.desired());
  page.gauge(ready, {function}, live.available());
  page.gauge(minimum, {function}, live.scaling.min);
  page.gauge(in_flight, {function}, route.meter->in_flight);
  page.gauge(waiting, {function}, route.meter->waiting);
  const auto is_ejected = [](const Target& target) { return target.endpoint->ejected.load(); };
  page.gauge(ejected, {function},
             static_cast<double>(std::ranges::count_if(route.targets, is_ejected)));
  for (const LivePool& pool : live.pools) {
    if (pool.name.empty()) continue;
    const MetricsPage::Labels labels = {function, {"pool", pool.name}};
    page.counter(pool_calls, labels, *route.pool_calls.at(pool.name));
    page.gauge(pool_weight, labels, pool.weight);
    page.gauge(pool_desired, labels, pool.desired);
    page.gauge(pool_ready, labels, pool.available);
  }
}

}  // namespace

void Gateway::write_metrics(MetricsPage& page) const {
  for (const auto& [key, entry] : entries_) write_route(page, *entry.route);
}

}  // namespace davit::gateway
