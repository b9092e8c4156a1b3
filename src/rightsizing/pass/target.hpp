#pragma once

#include "rightsizing/pass/census.hpp"

namespace davit::rightsizing {

/// The pods that a VPA is about, and the history that is theirs.
struct Target {
  Members members;
  /// A VPA of exactly one workload shares that workload's history. Any other has its own.
  Subject subject;
  bool has_own_history = false;
  std::string warning;
  std::string error;

  bool has_living_pods() const;
};

Target find_target(const Vpa& vpa, const Census& census, const Ledger& ledger);

/// The workloads of which every pod is among `members`.
std::set<Subject> whole_workloads(const Members& members, const Census& census);

/// Says that no pod matched, and what may have hidden one.
std::string explain_no_pods(const Vpa& vpa, const Census& census);

}  // namespace davit::rightsizing
