// The traits affinity and toleration, and the placement rules in `template`.

#include "dialects/camel/manifest.hpp"
#include "workload/annotations.hpp"
#include "workload/profile.hpp"
#include "workload/selector.hpp"

namespace davit::camel {
namespace {

constexpr std::string_view required = "requiredDuringSchedulingIgnoredDuringExecution";

/// Each entry is a label selector, which may have several rules between commas.
std::vector<Constraint> read_selectors(const Field& list) {
  std::vector<Constraint> rules;
  for (const Field& item : list.items()) {
    std::string text = item.text();
    bool in_set = false;
    for (char& c : text) {
      in_set = c == '(' || (in_set && c != ')');
      if (c == ',' && !in_set) c = '\n';
    }
    for (const std::string& part : split(text, '\n')) {
      if (auto rule = parse_constraint(part)) {
        rules.push_back(std::move(*rule));
      } else {
        item.error("{}", rule.error().message);
      }
    }
  }
  return rules;
}

void add_pod_rules(JsonObject& affinity, const Manifest& manifest, const std::string& kind) {
  const Traits::Trait trait = manifest.traits["affinity"];
  JsonObject selector;
  if (trait[kind].flag().value_or(false)) {
    object_at(selector, "matchLabels")[integration_label] = manifest.key.name;
  }
  for (const Constraint& rule : read_selectors(trait[kind + "Labels"])) {
    array_at(selector, "matchExpressions").emplace_back(to_expression(rule));
  }
  if (selector.empty()) return;
  array_at(object_at(affinity, kind), required)
      .emplace_back(JsonObject{{"labelSelector", std::move(selector)},
                               {"topologyKey", "kubernetes.io/hostname"}});
}

/// Upstream passes over rules that lack `enabled: true`, and their pods then land anywhere.
bool is_on(const Traits& traits, std::string_view name) {
  if (!traits.values().contains(name)) return false;
  const Field enabled = traits[name]["enabled"];
  if (!enabled.present()) enabled.warn("is not set; Davit applies the rules all the same");
  return enabled.flag().value_or(true);
}

std::optional<JsonObject> toleration_of(std::string_view taint) {
  const Strings parts = split(taint, ':');
  if (parts.size() < 2 || parts.size() > 3) return std::nullopt;
  const auto [key, value, has_value] = cut(parts[0], "=");
  if (!is_label_key(key) || !is_label_value(value) ||
      !is_one_of(parts[1], {"NoSchedule", "PreferNoSchedule", "NoExecute"})) {
    return std::nullopt;
  }
  JsonObject toleration{
      {"key", key}, {"operator", has_value ? "Equal" : "Exists"}, {"effect", parts[1]}};
  set_unless_empty(toleration, "value", Json(value));
  if (parts.size() == 2) return toleration;
  const auto seconds = parse_integer(parts[2]);
  if (!seconds) return std::nullopt;
  toleration["tolerationSeconds"] = *seconds;
  return toleration;
}

}  // namespace

void add_placement(Workload& workload, const Manifest& manifest) {
  const Traits& traits = manifest.traits;
  read_placement_annotations(manifest.object["metadata"]["annotations"], workload);
  Profile own;
  read_placement(manifest.spec["template"]["spec"], own);
  workload.placement.constraints = std::move(own.node_selector);
  workload.affinities = std::move(own.affinities);
  workload.tolerations = std::move(own.tolerations);
  workload.spread_terms = std::move(own.spread);

  if (is_on(traits, "affinity")) {
    const Traits::Trait trait = traits["affinity"];
    if (trait["podAffinity"].flag().value_or(false) &&
        trait["podAntiAffinity"].flag().value_or(false)) {
      trait["podAntiAffinity"].error("cannot be true beside podAffinity");
    }
    std::ranges::move(read_selectors(trait["nodeAffinityLabels"]),
                      std::back_inserter(workload.placement.constraints));
    JsonObject affinity;
    for (const auto* kind : {"podAffinity", "podAntiAffinity"})
      add_pod_rules(affinity, manifest, kind);
    workload.affinities.emplace_back(std::move(affinity));
  }
  if (!is_on(traits, "toleration")) return;
  const Field taints = traits["toleration"]["taints"];
  if (taints.items().empty()) taints.error("is required");
  for (const Field& taint : taints.items()) {
    if (auto toleration = toleration_of(taint.text())) {
      workload.tolerations.emplace_back(std::move(*toleration));
    } else {
      taint.error("{} is not of the form key[=value]:Effect[:seconds]", quote(taint.text()));
    }
  }
}

}  // namespace davit::camel
