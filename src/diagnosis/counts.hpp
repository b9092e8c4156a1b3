#pragma once

#include "diagnosis/snapshot.hpp"

namespace davit::diagnosis {

struct Fight {
  std::string what;
  std::string fix;
};

/// Two writers of an object's `spec.replicas`.
std::optional<Fight> fight_over(View object, const Snapshot& snapshot);

/// Why a Deployment or StatefulSet has its count.
std::string reason_for_count(View set, const Snapshot& snapshot);

}  // namespace davit::diagnosis
