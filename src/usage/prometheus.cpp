#include "usage/prometheus.hpp"

#include <cmath>

namespace davit::usage {
namespace {

// rate() spreads a short-lived container's work over the whole step, so its slope is taken instead.
// The longer window is for a Prometheus that scrapes less than twice in a step.
constexpr std::string_view cpu_query =
    "max by (pod, container) (deriv({0}[5m]) > 1.5 * rate({0}[5m]) or rate({0}[5m]) or "
    "rate({0}[15m]))";
constexpr std::string_view memory_query = "max by (pod, container) (max_over_time({0}[5m]))";

/// A JSON string is also one of PromQL.
std::string literal(std::string_view text) { return to_string(Json(text)); }

std::string unix_seconds(Timestamp time) { return std::to_string(time.time_since_epoch() / 1s); }

Container container_of(View series, const std::string& ns) {
  return {{ns, series["metric"]["pod"].string()}, series["metric"]["container"].string()};
}

std::map<Timestamp, double> values_of(View series) {
  std::map<Timestamp, double> values;
  for (const View point : series["values"].items()) {
    const std::chrono::seconds at(std::llround(std::clamp(point[0].number(), 0.0, 7e9)));
    if (const auto value = parse_number(point[1].text())) values.emplace(Timestamp(at), *value);
  }
  return values;
}

}  // namespace

Result<Prometheus> Prometheus::create(PrometheusAccess access) {
  TRY_LET(client, http::Client::create(access.url, {.authority = access.authority}));
  for (const auto& [name, value] : access.labels) {
    const auto is_allowed = [](char c) { return is_alphanumeric(c) || c == '_'; };
    if (name.empty() || is_digit(name.front()) || !std::ranges::all_of(name, is_allowed)) {
      return fail(Fault::invalid, "{} is not the name of a Prometheus label", quote(name));
    }
  }
  return Prometheus(std::move(client), std::move(access));
}

std::string Prometheus::matchers(const std::string& ns) const {
  std::string text = "namespace=" + literal(ns);
  for (const auto& [name, value] : access_.labels)
    text += fmt::format(",{}={}", name, literal(value));
  return text;
}

Task<Result<Json>> Prometheus::ask(std::string endpoint, StringMap parameters) {
  http::Request request{.target = http::with_query("/api/v1/" + endpoint, parameters),
                        .timeout = 2min};
  if (!access_.token.empty()) request.headers.add("Authorization", "Bearer " + access_.token);
  const auto response = co_await client_.fetch(request);
  if (!response) co_return fail_while("cannot ask Prometheus", response.error());
  Json reply = parse_json(response->body).value_or(Json());
  if (View(reply)["status"].text() != "success") {
    co_return fail(Fault::unavailable, "{} does not answer as Prometheus should: {} {}",
                   access_.url, response->status,
                   quote(View(reply)["error"].text(trim(response->body))));
  }
  co_return std::move(object_at(reply.get_object(), "data")["result"]);
}

Task<Result<Prometheus::Past>> Prometheus::usage(const std::string& ns, Timestamp first,
                                                 Timestamp last) {
  const auto range = [&](std::string_view query, std::string_view metric) {
    // The others are a pod's own cgroup, and its pause container.
    const auto series =
        fmt::format(R"({}{{{},container!="",container!="POD"}})", metric, matchers(ns));
    return ask("query_range", {{"query", fmt::format(fmt::runtime(query), series)},
                               {"start", unix_seconds(first)},
                               {"end", unix_seconds(last)},
                               {"step", std::to_string(step / 1s)}});
  };
  CO_TRY_LET(memory, co_await range(memory_query, "container_memory_working_set_bytes"));
  if (View(memory).items().empty()) co_return Past();
  CO_TRY_LET(cpu, co_await range(cpu_query, "container_cpu_usage_seconds_total"));

  std::map<Container, View> cpu_series;
  for (const View series : View(cpu).items()) cpu_series[container_of(series, ns)] = series;
  Past past;
  for (const View series : View(memory).items()) {
    const Container container = container_of(series, ns);
    const auto cores = values_of(cpu_series[container]);
    if (cores.empty()) continue;
    auto& steps = past[container];
    for (const auto& [at, bytes] : values_of(series)) {
      // A container's first scrape has no rate yet, and its memory must not be lost for that.
      const auto rate = cores.lower_bound(at);
      steps.emplace_back(
          at, Usage{1000 * (rate != cores.end() ? rate : std::prev(rate))->second, bytes});
    }
  }
  co_return past;
}

Task<Result<std::map<std::string, Prometheus::Owner>>> Prometheus::owners_in(
    std::string_view metric, std::string_view label, const std::string& ns, Duration back) {
  const std::string query = fmt::format(
      R"(max by ({}, owner_kind, owner_name) (max_over_time({}{{{},owner_kind!~"|<none>"}}[{}s])))",
      label, metric, matchers(ns), back / 1s);
  CO_TRY_LET(found, co_await ask("query", {{"query", query}}));
  std::map<std::string, Owner> owners;
  for (const View series : View(found).items()) {
    const View labels = series["metric"];
    owners[labels[label].string()] = {labels["owner_kind"].string(), labels["owner_name"].string()};
  }
  co_return owners;
}

Task<Result<std::map<std::string, Prometheus::Owner>>> Prometheus::owners(const std::string& ns,
                                                                          Duration back) {
  CO_TRY_LET(of_pods, co_await owners_in("kube_pod_owner", "pod", ns, back));
  if (of_pods.empty()) co_return of_pods;
  CO_TRY_LET(of_sets, co_await owners_in("kube_replicaset_owner", "replicaset", ns, back));
  CO_TRY_LET(of_jobs, co_await owners_in("kube_job_owner", "job_name", ns, back));
  for (auto& [pod, owner] : of_pods) {
    if (owner.kind == "ReplicaSet" && of_sets.contains(owner.name)) {
      owner = of_sets.at(owner.name);
    } else if (owner.kind == "Job" && of_jobs.contains(owner.name) &&
               of_jobs.at(owner.name).kind.ends_with("Job")) {
      owner = of_jobs.at(owner.name);
    }
  }
  co_return of_pods;
}

}  // namespace davit::usage
