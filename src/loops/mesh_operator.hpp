#pragma once

#include "runtime/kubernetes/cluster.hpp"
#include "scaling/autoscaler.hpp"

namespace davit::loops {

/// Serves Function Mesh's kinds whenever they are to be served, and scales the components that
/// follow their backlog. It is for the leader alone, and runs until cancelled.
Task<> operate_mesh(kubernetes::Cluster& cluster, scaling::Defaults defaults);

}  // namespace davit::loops
