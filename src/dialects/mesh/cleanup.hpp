#pragma once

#include "dialects/mesh/connection.hpp"

namespace davit::mesh {

/// Upstream's, so that an object which moves between the operators is still cleaned up after.
constexpr std::string_view cleanup_finalizer = "cleanup.subscription.finalizer";

bool needs_cleanup(const Component& component);

/// Gives `container` the command that removes the component's subscriptions, or the topic through
/// which a batch source deals out its work.
void add_cleanup(Container& container, const Component& component);

}  // namespace davit::mesh
