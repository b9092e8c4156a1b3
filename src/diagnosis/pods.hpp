#pragma once

#include "diagnosis/answer.hpp"
#include "diagnosis/snapshot.hpp"

namespace davit::diagnosis {

/// Why the pods of a Deployment or StatefulSet wait, fail or have restarted.
std::vector<Answer> explain_pods(View set, const Snapshot& snapshot);

}  // namespace davit::diagnosis
