#pragma once

#include <optional>

#include "workload/workload.hpp"

// The counts that follow from an edit. Those that follow from load are in scaling/.
namespace davit {

/// The count for a new pool. `replaced` is the total of the pools that it takes over from, so that
/// giving a busy workload pools, or taking them away, keeps its capacity.
int starting_count(const Workload& workload, const Pool& pool, std::optional<int> replaced);

/// The count once a pool's bounds have changed. It moves only as far as it must, and one that is
/// asleep stays so unless the count is now fixed.
int rebounded_count(const Workload& workload, const Pool& pool, int current);

}  // namespace davit
