#pragma once

#include "rightsizing/advice/advice.hpp"
#include "rightsizing/objects/pod.hpp"
#include "rightsizing/objects/selector.hpp"
#include "rightsizing/objects/vpa_status.hpp"

namespace davit::rightsizing {

constexpr std::string_view selector_annotation = "davit.dev/selector";
constexpr std::string_view policy_annotation = "davit.dev/sizing-policy";

struct ContainerPolicy {
  std::string container;
  PerResource<bool> controlled{true, true};  // Neither, in mode Off.
  bool controls_limits = true;
  Amounts least;
  Amounts most;
  OomBump oom_bump;

  Amount clamp(Resource resource, Amount amount) const;
  bool operator==(const ContainerPolicy&) const = default;
};

/// An entry of evictionRequirements: one of these resources must be due to move this way.
struct ChangeRequirement {
  PerResource<bool> among;
  bool upwards = true;
  bool operator==(const ChangeRequirement&) const = default;
};

/// What a VerticalPodAutoscaler asks for.
struct VpaSpec {
  Strings recommenders;
  Reference target;
  std::optional<Selector> selector;
  std::optional<Policy> policy;
  std::string mode;
  std::vector<ContainerPolicy> container_policies;
  std::vector<ChangeRequirement> requirements;
  Strings errors;  // With any, it gets no advice.
  Strings warnings;

  bool is_served(bool by_default) const;
  bool is_in_place() const { return mode == "InPlace" || mode == "InPlaceOrRecreate"; }
  const ContainerPolicy& policy_for(std::string_view container) const;
  bool operator==(const VpaSpec&) const = default;
};

struct Vpa {
  Key key;
  std::string uid;
  std::int64_t generation = 0;
  Timestamp created;
  VpaSpec spec;
  VpaStatus status;
};

Vpa read_vpa(View vpa);

}  // namespace davit::rightsizing
