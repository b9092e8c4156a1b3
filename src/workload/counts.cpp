#include "workload/counts.hpp"

#include <algorithm>

namespace davit {

int starting_count(const Workload& workload, const Pool& pool, std::optional<int> replaced) {
  if (pool.replicas) return *pool.replicas;
  if (!replaced) return workload.scaling.start.value_or(workload.scaling.min);
  if (*replaced == 0) return 0;
  std::int64_t total_weight = 0;
  for (const Pool& each : workload.pools) total_weight += each.weight;
  total_weight = std::max<std::int64_t>(total_weight, 1);
  const auto share = ((std::int64_t{*replaced} * pool.weight) + total_weight - 1) / total_weight;
  return rebounded_count(workload, pool, std::max(1, static_cast<int>(share)));
}

int rebounded_count(const Workload& workload, const Pool& pool, int current) {
  if (pool.replicas) return *pool.replicas;
  if (current == 0 && workload.scaling.may_sleep) return 0;
  return std::clamp(current, workload.scaling.min, workload.scaling.max);
}

}  // namespace davit
