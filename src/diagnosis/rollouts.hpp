#pragma once

#include "diagnosis/changes.hpp"
#include "diagnosis/snapshot.hpp"

namespace davit::diagnosis {

struct Rollout {
  std::string time;
  std::vector<Change> changes;  // To the pod template.
};

/// Those of a Deployment or StatefulSet that its kept revisions show. The latest is last.
std::vector<Rollout> rollouts_of(View set, const Snapshot& snapshot);

/// Who caused the latest. Where Davit wrote the set, it is whoever edited what Davit made it from.
std::string cause_of(const Rollout& latest, View set, const Snapshot& snapshot);

}  // namespace davit::diagnosis
