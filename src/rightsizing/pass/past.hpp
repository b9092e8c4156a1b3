#pragma once

#include "rightsizing/pass/census.hpp"
#include "usage/prometheus.hpp"

namespace davit::rightsizing {

/// Tells whose history a pod's past use is, also when the pod is long gone.
class Heirs {
 public:
  /// Takes every workload of the census, and each VPA that has a history of its own.
  Heirs(const Census& census, const Ledger& ledger, bool is_default_recommender);

  /// Without these, a pod that is gone is known by the name that its owner would have given it.
  void learn_owners(std::map<std::string, usage::Prometheus::Owner> by_pod) {
    owners_ = std::move(by_pod);
  }
  std::set<Subject> of(const std::string& pod) const;

  /// Calls must come in the order of time.
  void record(const usage::Prometheus::Past& past, Ledger& ledger) const;

 private:
  std::map<std::string, std::set<Subject>> by_pod_;
  std::map<Subject, std::set<Subject>> by_workload_;
  std::map<std::string, usage::Prometheus::Owner> owners_;
};

}  // namespace davit::rightsizing
