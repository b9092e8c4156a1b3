#pragma once

#include "runtime/kubernetes/cluster.hpp"

namespace davit::kubernetes {

/// Sets a Deployment's count through /scale, which is the only way that Davit ever writes it. With
/// `from`, fails with `conflict` if someone has set another. Returns the count that it had.
Task<Result<int>> set_replica_count(Cluster& cluster, Key deployment, std::optional<int> from,
                                    int to);

/// Tells the ReplicaSet controller which of `pods` are busy, so that it removes the others first.
Task<> protect_busy_pods(kube::Api& api, std::vector<kube::Object> pods,
                         const std::map<std::string, int>& calls_in_flight);

}  // namespace davit::kubernetes
