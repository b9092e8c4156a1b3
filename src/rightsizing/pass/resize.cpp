#include "rightsizing/pass/resize.hpp"

#include <cmath>

#include "kube/patch.hpp"

namespace davit::rightsizing {
namespace {

std::string_view qos_class(std::span<const Container> containers) {
  bool asks = false;
  bool guaranteed = true;
  for (const Container& container : containers) {
    for (const Resource resource : resources) {
      const Amount request = container.requests[resource].value_or(0);
      const Amount limit = container.limits[resource].value_or(0);
      asks |= request > 0 || limit > 0;
      guaranteed &= limit > 0 && request == limit;
    }
  }
  if (guaranteed) return "Guaranteed";
  return asks ? "Burstable" : "BestEffort";
}

const Recommended* find(std::span<const Recommended> advice, std::string_view container) {
  const auto found = std::ranges::find(
      advice, container, [](const Recommended& each) -> auto& { return each.figures.container; });
  return found != advice.end() ? &*found : nullptr;
}

bool is_met(const ChangeRequirement& requirement, const Pod& pod,
            std::span<const Recommended> advice) {
  for (const Container& container : pod.containers) {
    const Recommended* recommended = find(advice, container.name);
    for (const Resource resource : resources) {
      const auto target = recommended ? recommended->figures.target[resource] : std::nullopt;
      if (!target || !requirement.among[resource]) continue;
      const Amount request = container.requests[resource].value_or(0);
      if (requirement.upwards ? *target > request : *target < request) return true;
    }
  }
  return false;
}

/// To the nearest unit, as always rounding up would raise the ratio with each resize.
Amount scaled_limit(Resource resource, Amount limit, Amount from, Amount to) {
  if (limit == from) return to;
  const double unit = resource == Resource::cpu ? 1 : mebibyte;
  const double exact =
      static_cast<double>(limit) * static_cast<double>(to) / static_cast<double>(from);
  return std::max(to, round_up(resource, std::round(exact / unit) * unit));
}

/// Changes one resource of `container`, if that is due.
std::optional<Obstacle> adjust(Container& container, Resource resource, const Recommended& advice,
                               const ContainerPolicy& policy, Leeway leeway) {
  const Amount request = container.requests[resource].value_or(0);
  const auto limit = container.limits[resource];
  const bool moves_limit = limit && policy.controls_limits && request > 0;
  const Amount allowed = policy.clamp(resource, request);
  Amount wanted = advice.kept[resource] ? allowed : *advice.figures.target[resource];
  if (limit && !moves_limit) wanted = std::min(wanted, *limit);

  const bool grows = wanted > request + request / 50;
  const bool shrinks = leeway.may_shrink && wanted < request - request / 10;
  if (wanted == request || (!grows && !shrinks && allowed == request)) return std::nullopt;
  if (container.restarts_on_resize[resource]) {
    return Obstacle{"RestartRequired",
                    fmt::format("the resizePolicy of {} would restart it for a change of {}",
                                container.name, name_of(resource))};
  }
  const bool lowers_limit = moves_limit && wanted < request;
  if (lowers_limit && resource == Resource::memory && !leeway.may_lower_memory_limit) {
    return Obstacle{"Refused", "to lower a memory limit in place takes Kubernetes 1.34"};
  }
  // A tight limit kills a container, or starves it and hides what it needs.
  if (lowers_limit && advice.confidence == Confidence::low) {
    if (allowed == request) {
      return Obstacle{
          "LowConfidence",
          fmt::format("the {} limit of {} is not lowered until a day of use has been seen",
                      name_of(resource), container.name)};
    }
    wanted = allowed;
  }
  container.requests[resource] = wanted;
  if (moves_limit) container.limits[resource] = scaled_limit(resource, *limit, request, wanted);
  return std::nullopt;
}

void describe_change(const Container& before, const Container& after, JsonArray& patch,
                     Strings& told) {
  const std::string path = fmt::format(
      "/spec/{}/{}/resources",
      before.role == Container::Role::main ? "containers" : "initContainers", before.index);
  if (before.requests != after.requests && !before.lists_requests) {
    patch.push_back(kube::patch_step("add", path + "/requests", JsonObject()));
  }
  for (const Resource resource : resources) {
    const auto set = [&](std::string_view what, std::optional<Amount> from,
                         std::optional<Amount> to) {
      if (from == to) return;
      patch.push_back(kube::patch_step("add",
                                       fmt::format("{}/{}s/{}", path, what, name_of(resource)),
                                       Json(to_quantity(resource, *to))));
      told.push_back(fmt::format("{} {} {} from {} to {}", before.name, name_of(resource), what,
                                 from ? to_quantity(resource, *from) : "none",
                                 to_quantity(resource, *to)));
    };
    set("request", before.requests[resource], after.requests[resource]);
    set("limit", before.limits[resource], after.limits[resource]);
  }
}

}  // namespace

ResizePlan plan_resize(const Pod& pod, const VpaSpec& spec, std::span<const Recommended> advice,
                       Leeway leeway) {
  ResizePlan plan;
  const auto holds = [&](const ChangeRequirement& each) { return is_met(each, pod, advice); };
  if (!std::ranges::all_of(spec.requirements, holds)) return plan;

  std::vector<Container> resized = pod.containers;
  for (Container& container : resized) {
    const Recommended* recommended = find(advice, container.name);
    for (const Resource resource : resources) {
      if (!recommended || !container.keeps_running() || !recommended->figures.target[resource])
        continue;
      const auto obstacle =
          adjust(container, resource, *recommended, spec.policy_for(container.name), leeway);
      if (obstacle) plan.obstacle = obstacle;
    }
  }
  if (const auto from = qos_class(pod.containers), to = qos_class(resized); from != to) {
    plan.obstacle = {
        "QoSClassWouldChange",
        fmt::format("the advice would take it from {} to {}, which only a new pod can do", from,
                    to)};
    return plan;
  }

  Strings told;
  for (std::size_t at = 0; at < resized.size(); ++at) {
    describe_change(pod.containers[at], resized[at], plan.patch, told);
  }
  if (told.empty()) return plan;
  // A later pod of the same name may have other containers at these places.
  plan.patch.insert(plan.patch.begin(), kube::only_for(pod.uid));
  plan.summary = join(told, ", ");
  return plan;
}

}  // namespace davit::rightsizing
