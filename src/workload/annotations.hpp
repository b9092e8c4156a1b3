#pragma once

#include "base/field.hpp"
#include "workload/workload.hpp"

// The settings that every dialect spells in the same way.
namespace davit {

std::vector<Constraint> read_constraints(const Field& list);

/// Reads `davit.dev/spread`, `adopt` and the Profile names.
void read_placement_annotations(const Field& annotations, Workload& workload);

/// Reads `davit.dev/pools`. The workload's name and constraints must be set.
void read_pools(const Field& annotation, Workload& workload);

}  // namespace davit
