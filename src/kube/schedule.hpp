#pragma once

#include <map>
#include <optional>
#include <set>

#include "base/names.hpp"
#include "base/time.hpp"

namespace davit::kube {

/// When keys are due. A key that is added twice is due once, at the earlier time, and is not handed
/// out again until it is finished.
class Schedule {
 public:
  void add(const Key& key, Instant due) {
    const auto [entry, fresh] = due_.emplace(key, due);
    if (!fresh && entry->second <= due) return;
    waiting_.erase({entry->second, key});
    entry->second = due;
    if (!taken_.contains(key)) waiting_.emplace(due, key);
  }

  std::optional<Key> take(Instant now) {
    if (next_due() > now) return std::nullopt;
    Key key = std::move(waiting_.extract(waiting_.begin()).value().second);
    due_.erase(key);
    taken_.insert(key);
    return key;
  }

  void finish(const Key& key) {
    taken_.erase(key);
    if (const auto again = due_.find(key); again != due_.end())
      waiting_.emplace(again->second, key);
  }

  Instant next_due() const { return waiting_.empty() ? never : waiting_.begin()->first; }

 private:
  std::map<Key, Instant> due_;
  std::set<std::pair<Instant, Key>> waiting_;  // Those of due_ that are not taken.
  std::set<Key> taken_;
};

}  // namespace davit::kube
