#pragma once

#include <map>
#include <set>

#include "rightsizing/advice/history.hpp"

namespace davit::rightsizing {

/// A group of pods that has a history. It has no UID, so the history outlives a re-creation.
struct Subject {
  std::string ns;
  std::string kind;
  std::string name;
  std::string group;
  auto operator<=>(const Subject&) const = default;
};

using Histories = std::map<std::string, History, std::less<>>;  // By the container's name.
using Ledger = std::map<Subject, Histories>;

void merge(Histories& into, const Histories& more);
void merge(Ledger& into, Ledger more);

/// Nothing if the container has no history.
const History* find_history(const Ledger& ledger, const Subject& subject,
                            std::string_view container);

/// False for the kinds that may come by the thousand, and seldom come back under the same name:
/// lone pods, jobs, and custom resources such as the runs of a pipeline.
bool is_lasting(const Subject& subject);

/// Drops the containers that have not been seen for long, except those of `wanted`.
void forget_departed(Ledger& ledger, const std::set<Subject>& wanted, Timestamp now);

}  // namespace davit::rightsizing
