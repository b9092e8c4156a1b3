#include "rightsizing/objects/vpa.hpp"

#include "base/field.hpp"
#include "base/quantity.hpp"
#include "kube/object.hpp"

namespace davit::rightsizing {
namespace {

PerResource<bool> read_resource_names(const Field& list) {
  PerResource<bool> named;
  for (const Field& item : list.items()) {
    const std::string name = item.text();
    if (name != "cpu" && name != "memory") item.warn("only cpu and memory are sized");
    for (const Resource resource : resources) named[resource] |= name == name_of(resource);
  }
  return named;
}

std::optional<Amount> read_quantity(Resource resource, const Field& field) {
  const auto amount = read_amount(resource, field.view());
  if (field.present() && !amount) field.error("expected a quantity that is not negative");
  return amount;
}

void warn_of_unsupported(const Field& parent, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    if (parent[key].present()) parent[key].warn("has no effect with Davit");
  }
}

ContainerPolicy read_container_policy(const Field& field) {
  ContainerPolicy policy{.container = field["containerName"].text(),
                         .controls_limits = field["controlledValues"].text() != "RequestsOnly"};
  if (policy.container.empty()) field.warn("has no containerName; * means every container");
  if (const Field listed = field["controlledResources"]; listed.present()) {
    policy.controlled = read_resource_names(listed);
  }
  if (field["mode"].text() == "Off") policy.controlled = {};
  for (const Resource resource : resources) {
    const auto least = policy.least[resource] =
        read_quantity(resource, field["minAllowed"][name_of(resource)]);
    const auto most = read_quantity(resource, field["maxAllowed"][name_of(resource)]);
    if (most > 0) policy.most[resource] = most;  // The stock recommender takes 0 for no limit.
    if (most > 0 && least > most)
      field.error("minAllowed is above maxAllowed for {}", name_of(resource));
  }
  if (const Field ratio = field["oomBumpUpRatio"]; ratio.present()) {
    policy.oom_bump.ratio = quantity_of(ratio.view()).value_or(0);
    if (policy.oom_bump.ratio < 1) ratio.error("must be 1 or more");
  }
  policy.oom_bump.bytes =
      read_quantity(Resource::memory, field["oomMinBumpUp"]).value_or(policy.oom_bump.bytes);
  warn_of_unsupported(field, {"startupBoost", "memoryAggregationIntervalSeconds",
                              "memoryAggregationIntervalCount"});
  return policy;
}

void read_annotations(const Field& annotations, VpaSpec& spec) {
  if (const Field text = annotations[selector_annotation]; text.present()) {
    if (auto selector = Selector::parse(text.text())) {
      spec.selector = std::move(*selector);
    } else {
      text.error("{}", selector.error().message);
    }
  }
  if (const Field name = annotations[policy_annotation]; name.one_of({"davit", "stock"})) {
    spec.policy = policy_named(name.text());
  }
}

VpaSpec read_spec(View vpa) {
  Problems problems;
  const Field root(vpa.json(), problems);
  const Field field = root["spec"];
  VpaSpec spec{.target = read_reference(field["targetRef"].view()),
               .mode = std::string(field["updatePolicy"]["updateMode"].view().text("Recreate"))};
  for (const Field& each : field["recommenders"].items()) {
    spec.recommenders.push_back(each["name"].text());
  }
  if (spec.recommenders.size() > 1) field["recommenders"].error("may name only one");
  read_annotations(root["metadata"]["annotations"], spec);
  if (!spec.selector && (spec.target.kind.empty() || spec.target.name.empty())) {
    field["targetRef"].error("needs a kind and a name");
  }
  for (const Field& each : field["resourcePolicy"]["containerPolicies"].items()) {
    spec.container_policies.push_back(read_container_policy(each));
  }
  for (const Field& each : field["updatePolicy"]["evictionRequirements"].items()) {
    spec.requirements.push_back({read_resource_names(each["resources"]),
                                 each["changeRequirement"].text() == "TargetHigherThanRequests"});
  }
  warn_of_unsupported(field, {"startupBoost"});
  spec.errors = problems.messages(Severity::error);
  spec.warnings = problems.messages(Severity::warning);
  return spec;
}

}  // namespace

Amount ContainerPolicy::clamp(Resource resource, Amount amount) const {
  return std::min(std::max(amount, least[resource].value_or(0)),
                  most[resource].value_or(largest_amount));
}

bool VpaSpec::is_served(bool by_default) const {
  if (std::ranges::find(recommenders, "davit") != recommenders.end()) return true;
  return by_default && (recommenders.empty() || recommenders == Strings{"default"});
}

const ContainerPolicy& VpaSpec::policy_for(std::string_view container) const {
  static const ContainerPolicy unrestricted;
  for (const std::string_view name : {container, std::string_view("*")}) {
    const auto found = std::ranges::find(container_policies, name, &ContainerPolicy::container);
    if (found != container_policies.end()) return *found;
  }
  return unrestricted;
}

Vpa read_vpa(View vpa) {
  const View metadata = vpa["metadata"];
  return {.key = kube::key_of(vpa),
          .uid = std::string(kube::uid_of(vpa)),
          .generation = metadata["generation"].integer(),
          .created = parse_timestamp(metadata["creationTimestamp"].text()).value_or(Timestamp()),
          .spec = read_spec(vpa),
          .status = read_vpa_status(vpa["status"])};
}

}  // namespace davit::rightsizing
