#pragma once

#include "kube/store.hpp"
#include "workload/live.hpp"

namespace davit::kubernetes {

/// What a workload's state is read from.
struct Sightings {
  std::vector<kube::Object> deployments;
  std::vector<kube::Object> pods;
  const kube::Store& nodes;
  const kube::Store& autoscalers;
};

struct Observation {
  LiveWorkload live;
  bool overdue = false;     // A rollout has passed its progress deadline.
  bool may_retire = false;  // The wanted pools no longer need the retiring ones.
};

Observation observe(const Workload& workload, const Sightings& seen);

}  // namespace davit::kubernetes
