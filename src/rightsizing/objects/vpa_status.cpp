#include "rightsizing/objects/vpa_status.hpp"

namespace davit::rightsizing {

const Recommendation* VpaStatus::find(std::string_view container) const {
  const auto found = std::ranges::find(recommendations, container, &Recommendation::container);
  return found != recommendations.end() ? &*found : nullptr;
}

const VpaCondition* VpaStatus::condition(std::string_view type) const {
  const auto found = std::ranges::find(conditions, type, &VpaCondition::type);
  return found != conditions.end() ? &*found : nullptr;
}

VpaStatus read_vpa_status(View status) {
  VpaStatus read;
  if (const View seen = status["observedGeneration"]; seen.exists()) {
    read.observed_generation = seen.integer();
  }
  for (const View each : status["recommendation"]["containerRecommendations"].items()) {
    read.recommendations.push_back({each["containerName"].string(), read_amounts(each["target"]),
                                    read_amounts(each["lowerBound"]),
                                    read_amounts(each["upperBound"]),
                                    read_amounts(each["uncappedTarget"])});
  }
  for (const View each : status["conditions"].items()) {
    read.conditions.push_back(
        {each["type"].string(), each["status"].text() == "True", each["reason"].string(),
         each["message"].string(),
         parse_timestamp(each["lastTransitionTime"].text()).value_or(Timestamp())});
  }
  return read;
}

JsonObject to_json(const VpaStatus& status) {
  const std::int64_t generation = status.observed_generation.value_or(0);
  JsonObject json{{"observedGeneration", generation}};
  for (const Recommendation& each : status.recommendations) {
    array_at(object_at(json, "recommendation"), "containerRecommendations")
        .push_back(JsonObject{{"containerName", each.container},
                              {"target", to_quantities(each.target)},
                              {"lowerBound", to_quantities(each.lower)},
                              {"upperBound", to_quantities(each.upper)},
                              {"uncappedTarget", to_quantities(each.uncapped)}});
  }
  for (const VpaCondition& each : status.conditions) {
    JsonObject condition{{"type", each.type},
                         {"status", each.holds ? "True" : "False"},
                         {"lastTransitionTime", format_timestamp(each.since)},
                         {"observedGeneration", generation}};
    set_unless_empty(condition, "reason", Json(each.reason));
    set_unless_empty(condition, "message", Json(each.message));
    array_at(json, "conditions").push_back(std::move(condition));
  }
  return json;
}

}  // namespace davit::rightsizing
