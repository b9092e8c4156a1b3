#pragma once

#include "workload/live.hpp"

// Changes of count, and those of them that need no history.
namespace davit::scaling {

struct Decision {
  std::string pool;
  int from = 0;
  int to = 0;
  std::string reason;  // One word in CamelCase.
  std::string figures;
};

/// What wakes a workload: each pool that is at 0 and should not be goes to its least count.
std::vector<Decision> wake(const LiveWorkload& live, std::string_view reason,
                           std::string_view figures);

/// The pools' counts for a total that is set by hand, or for one `pool` of them.
Result<std::vector<Decision>> split_count(const LiveWorkload& live, std::string_view pool,
                                          int total);

}  // namespace davit::scaling
