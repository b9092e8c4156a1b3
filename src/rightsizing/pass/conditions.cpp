#include "rightsizing/pass/conditions.hpp"

// No message holds a time or a figure that drifts, as each change of one is a write.
namespace davit::rightsizing {
namespace {

VpaCondition provided(const Findings& findings, bool has_advice) {
  constexpr auto type = "RecommendationProvided";
  if (has_advice) return {type};
  if (!findings.error.empty()) return {type, false, "ConfigUnsupported", findings.error};
  if (!findings.no_pods.empty()) return {type, false, "NoPodsMatched", findings.no_pods};
  if (!findings.usage_trouble.empty())
    return {type, false, "UsageUnavailable", findings.usage_trouble};
  return {type, false, "NoSamples",
          "no use has been read yet of a container that the resource policy covers"};
}

VpaCondition confidence(std::span<const Recommended> advice) {
  Strings doubted;
  for (const Recommended& each : advice) {
    if (each.confidence == Confidence::low) doubted.push_back(each.figures.container);
  }
  if (doubted.empty()) return {"LowConfidence", false};
  return {"LowConfidence", true, "ShortHistory",
          fmt::format("less than a day of use has been seen of {}", join(doubted, ", "))};
}

VpaCondition applied(const VpaSpec& spec, const Findings& findings) {
  constexpr auto type = "AdviceApplied";
  if (!spec.is_in_place()) {
    return {type, false, "ModeNotApplied",
            fmt::format("Davit does not evict or admit pods, so only the stock updater and webhook "
                        "can apply the mode {}; Davit applies InPlace and InPlaceOrRecreate",
                        spec.mode)};
  }
  if (findings.advice.empty()) return {type, false, "NoRecommendation"};
  if (findings.obstacles.empty()) return {type, true, "InPlace"};
  // That confidence is low is plain to see, and must not hide what needs a person.
  const Obstacle& first = *std::ranges::min_element(
      findings.obstacles, {}, [](const Obstacle& each) { return each.reason == "LowConfidence"; });
  const std::size_t others = findings.obstacles.size() - 1;
  return {type, false, first.reason,
          first.message + (others > 0 ? fmt::format(" (and {} more)", others) : "")};
}

std::vector<VpaCondition> conditions_of(const VpaSpec& spec, const Findings& findings,
                                        bool has_advice) {
  std::vector<VpaCondition> all = {provided(findings, has_advice)};
  const auto tell = [&](const char* type, const char* reason, const std::string& message) {
    if (!message.empty()) all.push_back({type, true, reason, message});
  };
  Strings warnings = spec.warnings;
  if (!findings.warning.empty()) warnings.push_back(findings.warning);

  if (!findings.advice.empty()) all.push_back(confidence(findings.advice));
  tell("NoPodsMatched", "NoPodsMatched", findings.no_pods);
  tell("ConfigUnsupported", "Invalid", findings.error);
  tell("ConfigWarning", "PassedOver", join(warnings, "; "));
  tell("ConfigDeprecated", "AutoMode",
       spec.mode == "Auto" ? "the mode Auto means Recreate, and is deprecated" : "");
  tell("UsageUnavailable", "NoSource", findings.usage_trouble);
  tell("FetchingHistory", "Prometheus",
       findings.fetching_history ? "earlier use is being read from Prometheus" : "");
  if (spec.mode != "Off") all.push_back(applied(spec, findings));
  return all;
}

}  // namespace

std::optional<VpaStatus> changed_status(const Vpa& vpa, const Findings& findings, Timestamp now) {
  const VpaStatus& before = vpa.status;
  VpaStatus status{.observed_generation = vpa.generation};
  for (const Recommended& each : findings.advice) status.recommendations.push_back(each.figures);
  // Advice that was given stays for as long as its pods are away.
  if (status.recommendations.empty() && !findings.no_pods.empty() &&
      before.observed_generation.value_or(vpa.generation) == vpa.generation) {
    status.recommendations = before.recommendations;
  }

  status.conditions = conditions_of(vpa.spec, findings, !status.recommendations.empty());
  for (VpaCondition& condition : status.conditions) {
    const VpaCondition* earlier = before.condition(condition.type);
    condition.since = earlier && earlier->holds == condition.holds ? earlier->since : now;
  }
  const bool same = before.observed_generation.value_or(vpa.generation) == vpa.generation &&
                    before.recommendations == status.recommendations &&
                    before.conditions == status.conditions;
  return same ? std::nullopt : std::optional(std::move(status));
}

}  // namespace davit::rightsizing
