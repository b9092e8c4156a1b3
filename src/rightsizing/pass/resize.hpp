#pragma once

#include "rightsizing/pass/recommend.hpp"

namespace davit::rightsizing {

/// Why advice is not applied, as a condition's reason and message.
struct Obstacle {
  std::string reason;
  std::string message;
};

struct ResizePlan {
  JsonArray patch;  // For the pod's resize subresource. Empty if there is nothing to do.
  std::string summary;
  std::optional<Obstacle> obstacle;  // To some or all of the advice.
};

struct Leeway {
  bool may_shrink = false;
  bool may_lower_memory_limit = true;  // Kubernetes 1.33 refuses that, and all else in the patch.
};

/// Brings a running pod to the advice, as far as that takes no restart and keeps its QoS class.
ResizePlan plan_resize(const Pod& pod, const VpaSpec& spec, std::span<const Recommended> advice,
                       Leeway leeway);

}  // namespace davit::rightsizing
