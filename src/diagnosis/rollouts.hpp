#pragma once

#include "diagnosis/changes.hpp"
#include "diagnosis/snapshot.hpp"

namespace davit::diagnosis {

struct Rollout {
  std::string time;
  std::vector<Change> changes;  // To the pod template.
  std::size_t returns = 0;      // How often this template had been left and taken up again.

  bool only_reorders() const {
    return !changes.empty() && std::ranges::all_of(changes, &Change::only_order);
  }
};

/// Those of a Deployment or StatefulSet that its kept revisions show. The latest is last.
std::vector<Rollout> rollouts_of(View set, const Snapshot& snapshot);

/// Who caused one, which is known only until its field is written again. Where Davit wrote the set,
/// it is whoever edited what Davit made it from.
std::string cause_of(const Rollout& rollout, View set, const Snapshot& snapshot);

}  // namespace davit::diagnosis
