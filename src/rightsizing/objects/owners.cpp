#include "rightsizing/objects/owners.hpp"

namespace davit::rightsizing {
namespace {

/// Far more than any real pod has, and an end to cycles.
constexpr std::size_t most_ancestors = 32;

const Reference* controller_among(const std::vector<Reference>& owners) {
  return !owners.empty() && owners.front().controller ? &owners.front() : nullptr;
}

}  // namespace

const Owner* Owners::find(const Reference& reference) const {
  const auto found = by_uid.find(reference.uid);
  return found != by_uid.end() ? &found->second : nullptr;
}

std::vector<const Reference*> Owners::ancestors(const Pod& pod) const {
  std::vector<const Reference*> found;
  const auto add = [&](const std::vector<Reference>& references) {
    for (const Reference& reference : references) {
      const Owner* owner = find(reference);
      const bool known = std::ranges::find(found, reference.uid, &Reference::uid) != found.end();
      if (!known && !(owner && owner->replaced)) found.push_back(&reference);
    }
  };
  add(pod.owners);
  for (std::size_t next = 0; next < std::min(found.size(), most_ancestors); ++next) {
    if (const Owner* owner = find(*found[next])) add(owner->owners);
  }
  return found;
}

const Reference* Owners::workload(const Pod& pod) const {
  if (pod.owners.empty() || pod.owners.front().kind == "Node") return nullptr;
  const Reference& direct = pod.owners.front();
  const Owner* owner = find(direct);
  if (owner && owner->replaced) return nullptr;
  const Reference* above = owner ? controller_among(owner->owners) : nullptr;
  if (!above) return &direct;
  const bool passing = direct.kind == "ReplicaSet" || direct.kind == "ReplicationController" ||
                       (direct.kind == "Job" && above->kind.ends_with("Job"));
  return passing ? above : &direct;
}

const Reference* Owners::stock_target(const Pod& pod) const {
  const Reference* topmost = nullptr;
  const Reference* next = controller_among(pod.owners);
  for (std::size_t depth = 0; next && depth < most_ancestors; ++depth) {
    const Owner* owner = find(*next);
    if (!is_well_known(*next)) {
      // It knows a custom resource only by its /scale, which names no owners.
      if (!owner || owner->scale == Owner::Scale::none) break;
      return owner->scale == Owner::Scale::with_selector ? next : nullptr;
    }
    topmost = next;
    next = owner ? controller_among(owner->owners) : nullptr;
  }
  return topmost;
}

Strings containers_in_template(View workload) {
  const View job = workload["spec"]["jobTemplate"];
  const View pod = (job.exists() ? job : workload)["spec"]["template"]["spec"];
  Strings names;
  for (const auto* list : {"initContainers", "containers"}) {
    for (const View container : pod[list].items()) names.push_back(container["name"].string());
  }
  return names;
}

bool is_well_known(const Reference& reference) {
  const std::string_view group = reference.group();
  return group == "apps" || group == "batch" || reference.kind == "ReplicationController";
}

}  // namespace davit::rightsizing
