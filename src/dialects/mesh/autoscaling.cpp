#include "dialects/mesh/autoscaling.hpp"

#include "base/quantity.hpp"

namespace davit::mesh {
namespace {

/// Function Mesh's percentages are of the limit, and an HPA's of the request.
Json utilisation_metric(const Component& component, std::string_view resource,
                        std::int64_t percent) {
  const auto amount = [&](std::string_view side) {
    return quantity_of(component["resources"][side][resource]).value_or(0);
  };
  if (amount("requests") > 0 && amount("limits") > 0) {
    constexpr double rounding_error = 1e-6;
    const double scaled = static_cast<double>(percent) * amount("limits") / amount("requests");
    percent = static_cast<std::int64_t>(std::min(scaled + rounding_error, 1e9));
  }
  const JsonObject target{{"type", "Utilization"}, {"averageUtilization", percent}};
  return JsonObject{{"type", "Resource"},
                    {"resource", JsonObject{{"name", resource}, {"target", target}}}};
}

JsonArray metrics_of(const Component& component) {
  const View pod = component["pod"];
  JsonArray metrics;
  for (const View rule : pod["builtinAutoscaler"].items()) {
    const std::string_view resource = rule.text().contains("CPU") ? "cpu" : "memory";
    const auto is_about_it = [&](View metric) {
      return metric["resource"]["name"].text() == resource;
    };
    if (std::ranges::any_of(metrics, is_about_it)) continue;
    metrics.push_back(utilisation_metric(
        component, resource, parse_integer(cut(rule.text(), "Percent").after).value_or(0)));
  }
  if (metrics.empty())
    std::ranges::copy(pod["autoScalingMetrics"].items(), std::back_inserter(metrics));
  if (metrics.empty()) metrics.push_back(utilisation_metric(component, "cpu", 80));
  return metrics;
}

}  // namespace

void add_scaling(Workload& workload, const Component& component) {
  Scaling& scaling = workload.scaling;
  const View replicas = component["replicas"];
  const int min = component["minReplicas"].count(1);
  const int max = component["maxReplicas"].count();
  if (scaling.target) {
    scaling.measure = Scaling::Measure::backlog;
    scaling.proportion = 1;
    scaling.may_sleep = min == 0;
    scaling.min = min;
    scaling.max = max > 0 ? max : std::max(scaling.max, min);
    // With `latest`, what is published before the first replica subscribes would be skipped.
    const bool from_latest = component["subscriptionPosition"].text() == "latest" ||
                             component.package.runtime == Package::Runtime::go;
    const int least = from_latest ? std::max(min, 1) : min;
    scaling.start = std::clamp(replicas.count(min), least, scaling.max);
  } else if (max > 0) {
    scaling.min = std::max(min, 1);
    scaling.max = max;
    scaling.start = std::clamp(replicas.count(min), scaling.min, max);
    workload.autoscaler = JsonObject{
        {"minReplicas", scaling.min}, {"maxReplicas", max}, {"metrics", metrics_of(component)}};
    set_unless_empty(*workload.autoscaler, "behavior",
                     component["pod"]["autoScalingBehavior"].json());
    // This is how a user stops a function. An HPA leaves a count of 0 alone.
    if (replicas.count(-1) == 0) workload.pools.front().replicas = 0;
  } else {
    workload.pools.front().replicas = replicas.count(min);
  }

  if (const View vpa = component["pod"]["vpa"]; vpa.exists()) {
    // The stock VPA takes only a pod's topmost owner that can be scaled.
    workload.vertical_autoscaler = vpa.members();
    (*workload.vertical_autoscaler)["targetRef"] = JsonObject{
        {"apiVersion", api_version}, {"kind", component.kind.name}, {"name", component.key.name}};
  }
}

}  // namespace davit::mesh
