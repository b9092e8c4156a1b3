#pragma once

#include <span>

#include "base/json.hpp"

namespace davit {

/// Marks a CRD as Davit's own, and so as one that no other operator serves.
constexpr std::string_view own_crd_label = "davit.dev/crd";

struct CrdGroup {
  std::string_view name;
  std::string_view yaml;
};

/// The files in the chart's `definitions` folder, which the build embeds.
std::span<const CrdGroup> crd_groups();

JsonArray crds_in(const CrdGroup& group);

}  // namespace davit
