#pragma once

#include "dialects/mesh/component.hpp"

namespace davit::mesh {

/// The labels by which a component's pods are selected.
StringMap selector_of(const Kind& kind, const Key& object);

/// `current_count` matters only to a component that asks to be told its parallelism.
Result<Workload> to_workload(const Component& component, std::optional<int> current_count = {});

/// The same, with pods that undo the component's subscriptions and end.
Result<Workload> to_cleanup_workload(const Component& component);

}  // namespace davit::mesh
