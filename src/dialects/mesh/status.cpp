#include "dialects/mesh/status.hpp"

#include "dialects/mesh/to_workload.hpp"

namespace davit::mesh {
namespace {

JsonObject condition(std::string_view text, bool holds) {
  return {{"condition", text},
          {"status", holds ? "True" : "False"},
          {"action", holds ? "NoAction" : "Wait"}};
}

std::string selector_text(const Kind& kind, const Key& object) {
  Strings terms;
  for (const auto& [key, value] : selector_of(kind, object))
    terms.push_back(fmt::format("{}={}", key, value));
  return join(terms, ",");
}

}  // namespace

JsonObject to_component_status(const ComponentState& state, View object) {
  const LiveWorkload& live = state.live;
  const bool exists = !live.pools.empty() && !live.pools.front().missing;
  const bool ready = exists && state.stall.empty() && live.trouble.empty() && !live.rolling_out &&
                     live.available() >= live.desired();
  JsonObject conditions{{"StatefulSet", condition("StatefulSetReady", ready)},
                        {"Service", condition("ServiceReady", state.has_service)}};
  if (state.has_autoscaler)
    conditions["HorizontalPodAutoscaler"] = condition("HPAReady", *state.has_autoscaler);
  if (state.has_vertical_autoscaler) {
    conditions["VerticalPodAutoscaler"] = condition("VPAReady", *state.has_vertical_autoscaler);
  }
  if (!state.stall.empty()) conditions["Spec"] = condition(state.stall, false);
  if (!live.trouble.empty()) conditions["Pods"] = condition(live.trouble, false);
  if (const auto& trouble = state.backlog_trouble) {
    conditions["Backlog"] =
        condition(trouble->empty() ? "BacklogReady" : *trouble, trouble->empty());
  }
  if (!state.warnings.empty()) conditions["Warnings"] = condition(join(state.warnings, "; "), true);

  const View metadata = object["metadata"];
  JsonObject status{{"observedGeneration", metadata["generation"].integer()},
                    {"replicas", live.available()},
                    {"selector", selector_text(state.kind, {metadata["namespace"].string(),
                                                            metadata["name"].string()})},
                    {"conditions", std::move(conditions)}};
  set_unless_empty(status, "pendingChange", Json(state.pending_change));
  set_unless_empty(status, "globalBackendConfigRevision", Json(state.global_config_revision));
  set_unless_empty(status, "namespacedBackendConfigRevision",
                   Json(state.namespace_config_revision));
  return status;
}

Obstacle obstacle_of(View object) {
  const View status = object["status"];
  if (status["observedGeneration"].integer() != object["metadata"]["generation"].integer(-1)) {
    return {"it is being applied"};
  }
  for (const std::string_view key : {"Spec", "Pods", "Backlog"}) {
    const View told = status["conditions"][key];
    if (told["status"].text() == "False") return {told["condition"].string(), key == "Spec"};
  }
  return {status["conditions"]["StatefulSet"]["status"].text() == "True"
              ? ""
              : "its pods are not ready"};
}

JsonObject to_mesh_status(std::span<const EntryState> entries, std::string_view problem,
                          View object, bool message_wanted) {
  const auto condition_of = [](std::string_view name, const Obstacle& obstacle) {
    JsonObject told = condition(name, obstacle.message.empty());
    if (obstacle.needs_edit) told["action"] = "Update";
    return told;
  };
  JsonObject status;
  status["observedGeneration"] = object["metadata"]["generation"].integer();
  Obstacle worst{std::string(problem), !problem.empty()};
  for (const auto& [kind, name, obstacle] : entries) {
    object_at(status, fmt::format("{}Conditions", kind.word))[name] =
        condition_of(fmt::format("{}Ready", kind.name), obstacle);
    const bool is_worse = worst.message.empty() || (obstacle.needs_edit && !worst.needs_edit);
    if (is_worse && !obstacle.message.empty()) {
      worst = {fmt::format("{} {}: {}", kind.word, name, obstacle.message), obstacle.needs_edit};
    }
  }
  status["condition"] = condition_of("MeshReady", worst);
  if (message_wanted) set_unless_empty(status, "message", Json(worst.message));
  return status;
}

}  // namespace davit::mesh
