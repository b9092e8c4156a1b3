#pragma once

#include <unordered_map>

#include "rightsizing/advice/ledger.hpp"
#include "rightsizing/objects/pod.hpp"

namespace davit::rightsizing {

/// What has been read of an object that owns pods, directly or not.
struct Owner {
  enum class Scale : std::uint8_t { none, without_selector, with_selector };

  std::vector<Reference> owners;
  Strings containers;  // Of its pod template, if it is of a kind that is known to have one.
  Scale scale = Scale::none;
  bool replaced = false;  // Another object has its name now.
  std::string trouble;    // Why it could not be read.
};

struct Owners {
  std::unordered_map<std::string, Owner> by_uid;
  /// The pairs of a group and a kind that the API server is known to serve.
  std::set<std::pair<std::string, std::string>> served_kinds;

  const Owner* find(const Reference& reference) const;

  /// Everything above the pod, through any owner reference, nearest first.
  std::vector<const Reference*> ancestors(const Pod& pod) const;
  /// The owner that stands for the pod over time, and whose history it shares. That is its direct
  /// owner, unless that is one rollout or one run of something. A lone pod has none.
  const Reference* workload(const Pod& pod) const;
  /// The only target through which the stock updater can reach the pod, if there is one.
  const Reference* stock_target(const Pod& pod) const;
};

/// The names of the containers in a workload's pod template.
Strings containers_in_template(View workload);

/// Whether the stock components know the kind, and need no /scale of it.
bool is_well_known(const Reference& reference);

}  // namespace davit::rightsizing
