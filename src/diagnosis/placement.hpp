#pragma once

#include "diagnosis/snapshot.hpp"

namespace davit::diagnosis {

struct Exclusions {
  Strings sentences;  // Which rule rules out which nodes, as the user wrote it.
  Strings nodes_left;
};

/// Where a set's pod may not go because of labels, taints or cordons. `pod` is one of its pods, for
/// which other pods are looked at too, or its template.
Exclusions exclusions_of(View pod, View set, const Snapshot& snapshot);

/// "a, b and c", or the first few and a count.
std::string listed(const Strings& names);

}  // namespace davit::diagnosis
