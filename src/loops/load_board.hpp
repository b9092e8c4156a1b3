#pragma once

#include "base/json.hpp"
#include "base/names.hpp"
#include "scaling/load.hpp"
#include "workload/live.hpp"

namespace davit::loops {

/// One function's calls, at one gateway or summed over all.
struct Tally {
  std::uint64_t calls = 0;  // Since the gateways started.
  scaling::Load load;
  std::map<std::string, int> busy_replicas;
  Outcomes outcomes;
};
using Tallies = std::map<Key, Tally>;

JsonObject to_json(const Outcomes& outcomes);
JsonArray to_json(const Tallies& tallies);
Tallies read_tallies(View list);

/// The latest that each gateway has reported. Load that is not reported again soon has ended, or
/// its gateway has, and no longer counts.
class LoadBoard {
 public:
  void post(const std::string& gateway, const Tallies& tallies, Instant now);
  void forget(const Key& key) { entries_.erase(key); }

  Tally total(const Key& key, Instant now) const;
  Tallies totals(std::string_view ns, Instant now) const;

 private:
  struct Entry {
    Tally tally;
    Instant at;
  };
  std::map<Key, std::map<std::string, Entry>> entries_;
};

}  // namespace davit::loops
