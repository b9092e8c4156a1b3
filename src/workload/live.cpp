#include "workload/live.hpp"

#include <algorithm>

namespace davit {
namespace {

/// Pools that are on their way out count only while there are no others.
int total(const std::vector<LivePool>& pools, int LivePool::* count) {
  int current = 0;
  int retiring = 0;
  for (const LivePool& pool : pools) (pool.retiring ? retiring : current) += pool.*count;
  return current > 0 ? current : retiring;
}

}  // namespace

int LiveWorkload::desired() const { return total(pools, &LivePool::desired); }
int LiveWorkload::available() const { return total(pools, &LivePool::available); }

const LivePool* LiveWorkload::pool(std::string_view name) const {
  const auto found = std::ranges::find(pools, name, &LivePool::name);
  return found != pools.end() ? &*found : nullptr;
}

Outcomes& Outcomes::operator+=(const Outcomes& other) {
  durations += other.durations;
  errors += other.errors;
  for (const auto& [replica, calls] : other.by_replica) by_replica[replica] += calls;
  return *this;
}

void Catalog::put(LiveWorkload workload) {
  Entry& entry = entries_[workload.key];
  if (entry && *entry == workload) return;
  entry = std::make_shared<const LiveWorkload>(std::move(workload));
  for (const Observer& observer : observers_) observer(entry->key, entry);
}

void Catalog::erase(const Key& key) {
  const auto erased = entries_.extract(key);
  if (!erased) return;
  for (const Observer& observer : observers_) observer(erased.key(), nullptr);
}

Catalog::Entry Catalog::find(const Key& key) const {
  const auto found = entries_.find(key);
  return found != entries_.end() ? found->second : nullptr;
}

}  // namespace davit
