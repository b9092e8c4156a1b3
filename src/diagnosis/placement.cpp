#include "diagnosis/placement.hpp"

#include "diagnosis/origins.hpp"
#include "workload/selector.hpp"

namespace davit::diagnosis {
namespace {

constexpr std::string_view required = "requiredDuringSchedulingIgnoredDuringExecution";

/// Terms are alternatives, so a node is out only if it fails a rule of each.
std::vector<Constraint> unmet_rules(View spec, const StringMap& labels) {
  std::vector<Constraint> unmet;
  for (const View term : spec["affinity"]["nodeAffinity"][required]["nodeSelectorTerms"].items()) {
    const std::size_t before = unmet.size();
    for (const View expression : term["matchExpressions"].items()) {
      if (const auto rule = constraint_of(expression); rule && !rule->met_by(labels))
        unmet.push_back(*rule);
    }
    if (unmet.size() > before) continue;
    unmet.clear();
    break;
  }
  for (const auto& [key, value] : spec["nodeSelector"].string_map()) {
    const Constraint rule{fmt::format("{}={}", key, value), key, Constraint::Test::equals, {value}};
    if (!rule.met_by(labels)) unmet.push_back(rule);
  }
  return unmet;
}

bool tolerates(View spec, View taint) {
  return std::ranges::any_of(spec["tolerations"].items(), [&](View toleration) {
    const auto fits = [&](std::string_view field) {
      return toleration[field].text().empty() || toleration[field].text() == taint[field].text();
    };
    return fits("key") && fits("effect") &&
           (toleration["operator"].text() == "Exists" ||
            toleration["value"].text() == taint["value"].text());
  });
}

std::string describe_taint(View taint) {
  const std::string_view key = taint["key"].text();
  if (key == "node.kubernetes.io/unschedulable") return "being cordoned";
  if (is_one_of(key, {"node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"}))
    return "not being ready";
  const std::string_view value = taint["value"].text();
  return fmt::format("the taint \"{}{}{}:{}\", which the pod does not tolerate,", key,
                     value.empty() ? "" : "=", value, taint["effect"].text());
}

/// The topology keys and values at which there is a pod that this one must keep away from.
std::set<std::pair<std::string, std::string>> repelling_places(View pod, const Snapshot& snapshot) {
  std::set<std::pair<std::string, std::string>> places;
  for (const View term : pod["spec"]["affinity"]["podAntiAffinity"][required].items()) {
    const std::string key = term["topologyKey"].string();
    for (const kube::Object& object : snapshot.all(kube::pods)) {
      const View other = *object;
      if (kube::key_of(other).ns != kube::key_of(pod).ns ||
          !selects(term["labelSelector"], other["metadata"]["labels"].string_map())) {
        continue;
      }
      const View node = snapshot.find("v1", "Node", {"", other["spec"]["nodeName"].string()});
      if (const auto value = kube::label_of(node, key); !value.empty()) places.emplace(key, value);
    }
  }
  return places;
}

}  // namespace

Exclusions exclusions_of(View pod, View set, const Snapshot& snapshot) {
  std::optional<Origins> origins;  // Reading the owner is slow, and seldom needed.
  std::map<std::string, Strings> nodes_by_rule;
  const auto repelling = repelling_places(pod["kind"].exists() ? pod : View(), snapshot);
  Exclusions result;
  for (const kube::Object& object : snapshot.all(kube::nodes)) {
    const View node = *object;
    std::set<std::string> rules;
    for (const Constraint& rule :
         unmet_rules(pod["spec"], node["metadata"]["labels"].string_map())) {
      if (!origins) origins.emplace(set, snapshot);
      rules.insert(origins->name(rule));
    }
    for (const View taint : node["spec"]["taints"].items()) {
      if (taint["effect"].text() != "PreferNoSchedule" && !tolerates(pod["spec"], taint))
        rules.insert(describe_taint(taint));
    }
    for (const auto& [key, value] : repelling) {
      if (kube::label_of(node, key) != value) continue;
      rules.insert(fmt::format("anti-affinity on {}, against a pod that is there,", key));
    }
    for (const std::string& rule : rules) nodes_by_rule[rule].push_back(kube::key_of(node).name);
    if (rules.empty()) result.nodes_left.push_back(kube::key_of(node).name);
  }
  for (const auto& [rule, nodes] : nodes_by_rule) {
    const bool is_all = nodes.size() == snapshot.all(kube::nodes).size();
    result.sentences.push_back(
        fmt::format("{} rules out {}", rule, is_all ? "every node" : listed(nodes)));
  }
  return result;
}

std::string listed(const Strings& names) {
  constexpr std::size_t most = 5;
  if (names.size() < 2) return join(names, "");
  if (names.size() > most)
    return fmt::format("{} and {} more", join(std::span(names).first(most), ", "),
                       names.size() - most);
  return fmt::format("{} and {}", join(std::span(names).first(names.size() - 1), ", "),
                     names.back());
}

}  // namespace davit::diagnosis
