#pragma once

#include "dialects/mesh/component.hpp"

namespace davit::mesh {

/// Says who sets the workload's count: the manifest, an HPA, or Davit by the backlog. The
/// `davit.dev/*` annotations must have been read into it.
void add_scaling(Workload& workload, const Component& component);

}  // namespace davit::mesh
