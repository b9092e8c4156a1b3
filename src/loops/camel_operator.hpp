#pragma once

#include "runtime/kubernetes/camel/camel_cluster.hpp"

namespace davit::loops {

/// Serves Integrations and Pipes until cancelled, for as long as their gate is open.
Task<> operate_camel(kubernetes::Cluster& cluster, kubernetes::CamelSettings settings);

}  // namespace davit::loops
