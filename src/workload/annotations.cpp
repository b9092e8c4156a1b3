#include "workload/annotations.hpp"

#include <algorithm>

namespace davit {
namespace {

constexpr std::size_t max_constraints = 256;
constexpr std::size_t max_pools = 64;

Strings read_profile_names(const Field& field) {
  const Strings names =
      field.view().json().is_array() ? field.text_list() : split(field.text(), ',');
  for (const std::string& name : names) {
    if (!is_dns_subdomain(name)) {
      field.error("{} is not a Profile name; {}", quote(name), dns_subdomain_rule);
    }
  }
  return names;
}

Pool read_pool(const Field& field, const Workload& workload) {
  // A misspelt key could drop a placement rule, so here it is an error.
  field.expect_keys({"name", "constraints", "profile", "replicas", "weight", "image"},
                    Severity::error);
  Pool pool{
      .name = field["name"].required_text(),
      .placement = {read_constraints(field["constraints"]), read_profile_names(field["profile"])},
      .replicas = field["replicas"].integer(0, max_replicas),
      .weight = field["weight"].integer(0, max_weight).value_or(default_weight),
      .image = field["image"].text()};
  if (!pool.name.empty() &&
      !(is_dns_label(pool.name) && is_dns_label(deployment_name(workload.key, pool.name)))) {
    field["name"].error("{} cannot name a Deployment; {}",
                        quote(deployment_name(workload.key, pool.name)), dns_label_rule);
  }
  std::vector<Constraint> all = workload.placement.constraints;
  std::ranges::copy(pool.placement.constraints, std::back_inserter(all));
  if (const auto consistent = check_consistent(all);
      !consistent && !pool.placement.constraints.empty()) {
    field["constraints"].error("{}", consistent.error().message);
  }
  return pool;
}

}  // namespace

std::vector<Constraint> read_constraints(const Field& list) {
  if (list.view().items().size() > max_constraints) {
    list.error("there are more than {}", max_constraints);
    return {};
  }
  std::vector<Constraint> constraints;
  for (const Field& item : list.items()) {
    if (auto constraint = parse_constraint(item.text())) {
      constraints.push_back(std::move(*constraint));
    } else {
      item.error("{}", constraint.error().message);
    }
  }
  if (const auto consistent = check_consistent(constraints); !consistent) {
    list.error("{}", consistent.error().message);
  }
  return constraints;
}

void read_placement_annotations(const Field& annotations, Workload& workload) {
  workload.spread = static_cast<Spread>(
      annotations["davit.dev/spread"].one_of({"prefer", "require", "none"}).value_or(0));
  workload.adopt = annotations[adopt_annotation].flag().value_or(false);
  for (const auto* key : {"com.openfaas.profile", "davit.dev/profile"}) {
    std::ranges::copy(read_profile_names(annotations[key]),
                      std::back_inserter(workload.placement.profiles));
  }
}

void read_pools(const Field& annotation, Workload& workload) {
  const YamlFile parsed = load_yaml(annotation.text());
  for (const SyntaxError& error : parsed.errors) {
    annotation.error("line {} of the list: {}", error.at.line, error.message);
  }
  if (parsed.documents.empty()) return;
  const std::vector<Field> items = annotation.embedded(parsed.documents.front()).items();
  if (parsed.documents.size() > 1 || items.size() > max_pools) {
    annotation.error("expected one list of at most {} pools", max_pools);
    return;
  }
  std::vector<Pool> pools;
  for (const Field& item : items) {
    Pool pool = read_pool(item, workload);
    if (std::ranges::find(pools, pool.name, &Pool::name) != pools.end()) {
      item["name"].error("two pools are named {}", quote(pool.name));
    }
    pools.push_back(std::move(pool));
  }
  if (pools.empty()) return;
  if (std::ranges::all_of(pools, [](const Pool& pool) { return pool.weight == 0; })) {
    annotation.error("every pool has weight 0; give one a share of the calls");
  }
  workload.pools = std::move(pools);
}

}  // namespace davit
