#include "diagnosis/placement.hpp"

#include "dialects/camel/integration.hpp"
#include "dialects/mesh/to_workload.hpp"
#include "dialects/openfaas/function.hpp"
#include "workload/selector.hpp"

namespace davit::diagnosis {
namespace {

constexpr std::string_view required = "requiredDuringSchedulingIgnoredDuringExecution";

std::optional<Workload> workload_of(View owner) {
  Problems unheard;
  const Field field(owner.json(), unheard);
  const std::string_view api_version = owner["apiVersion"].text();
  if (api_version == camel::api_version) return camel::read_integration(field, {}).workload;
  if (api_version.starts_with("openfaas.com/")) {
    const auto definition = openfaas::read_function_object(field, "");
    return definition ? std::optional(definition->workload) : std::nullopt;
  }
  const auto* kind = std::ranges::find(mesh::kinds, owner["kind"].text(), &mesh::Kind::name);
  if (api_version != mesh::api_version || kind == mesh::kinds.end()) return std::nullopt;
  const auto component = mesh::read_component_object(field, *kind, "");
  return component ? std::optional(mesh::to_workload(*component).value_or(Workload()))
                   : std::nullopt;
}

bool holds_somewhere(View whole, const Json& part) {
  const auto within = [&](View inner) { return holds_somewhere(inner, part); };
  return whole.json() == part || std::ranges::any_of(whole.items(), within) ||
         std::ranges::any_of(whole.members(),
                             [&](const auto& member) { return within(member.value()); });
}

/// Traces a rule of a pod back to what the user wrote.
class Origins {
 public:
  Origins(View set, const Snapshot& snapshot) {
    const auto workload = workload_of(snapshot.owner_of(set));
    if (!workload) return;
    const auto pool =
        std::ranges::find(workload->pools, kube::label_of(set, pool_label), &Pool::name);
    const Pool own = pool != workload->pools.end() ? *pool : Pool();
    constraints_ = workload->placement.constraints;
    std::ranges::copy(own.placement.constraints, std::back_inserter(constraints_));
    profiles_ = select_profiles(snapshot.profiles, *workload, own).value_or(profiles_);
  }

  bool has_profile(std::string_view name) const {
    return std::ranges::count(profiles_, name, &Profile::name) > 0;
  }

  std::string name(const Constraint& rule) const {
    const auto is_same = [&](const Constraint& other) {
      return to_expression(other) == to_expression(rule);
    };
    if (const auto own = std::ranges::find_if(constraints_, is_same); own != constraints_.end()) {
      return "the constraint " + quote(own->text);
    }
    for (const Profile* profile : profiles_) {
      const auto has_it = [&](const Json& affinity) {
        return holds_somewhere(affinity, to_expression(rule));
      };
      if (std::ranges::any_of(profile->node_selector, is_same) ||
          std::ranges::any_of(profile->affinities, has_it)) {
        return fmt::format("the rule {} of the Profile {}", quote(rule.text), profile->name);
      }
    }
    return "the rule " + quote(rule.text);
  }

 private:
  std::vector<Constraint> constraints_;
  std::vector<const Profile*> profiles_;
};

/// Nothing for Gt, Lt and the like, which are then taken to be met.
std::optional<Constraint> constraint_of(View expression) {
  using enum Constraint::Test;
  const std::string key = expression["key"].string();
  const Strings values = expression["values"].strings();
  const std::string_view name = expression["operator"].text();
  if (name == "In")
    return Constraint{fmt::format("{} in ({})", key, join(values, ",")), key, in, values};
  if (name == "NotIn")
    return Constraint{fmt::format("{} notin ({})", key, join(values, ",")), key, not_in, values};
  if (name == "Exists") return Constraint{key, key, exists};
  if (name == "DoesNotExist") return Constraint{'!' + key, key, absent};
  return std::nullopt;
}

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

/// The topology keys under which a pod that this one must keep away from is at `node`.
Strings repelling_keys(View pod, View node, const Snapshot& snapshot) {
  Strings keys;
  for (const View term : pod["spec"]["affinity"]["podAntiAffinity"][required].items()) {
    const std::string key = term["topologyKey"].string();
    const auto is_near = [&](const kube::Object& other) {
      const View there =
          snapshot.find("v1", "Node", {"", View(*other)["spec"]["nodeName"].string()});
      return kube::key_of(*other).ns == kube::key_of(pod).ns &&
             selects(term["labelSelector"], View(*other)["metadata"]["labels"].string_map()) &&
             !kube::label_of(there, key).empty() &&
             kube::label_of(there, key) == kube::label_of(node, key);
    };
    if (std::ranges::any_of(snapshot.all(kube::pods), is_near)) keys.push_back(key);
  }
  return keys;
}

}  // namespace

Exclusions exclusions_of(View pod, View set, const Snapshot& snapshot) {
  std::optional<Origins> origins;  // Reading the owner is slow, and seldom needed.
  std::map<std::string, Strings> nodes_by_rule;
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
    for (const std::string& key :
         pod["kind"].exists() ? repelling_keys(pod, node, snapshot) : Strings()) {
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

bool uses_profile(View set, std::string_view name, const Snapshot& snapshot) {
  return Origins(set, snapshot).has_profile(name);
}

}  // namespace davit::diagnosis
