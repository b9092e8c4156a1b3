#pragma once

#include "rightsizing/pass/conditions.hpp"
#include "rightsizing/pass/record.hpp"

// One round of the recommender over one namespace, with no I/O: record, advise, plan.
namespace davit::rightsizing {

/// The last resize that was asked of a pod.
struct Attempt {
  Timestamp at;
  std::int64_t vpa_generation = 0;
  std::string refusal;
};

/// What the recommender carries from pass to pass.
struct Memory {
  Ledger ledger;
  std::map<Key, Histories> checkpoints;     // By VPA. Each waits here until its pods are known.
  std::map<std::string, Attempt> attempts;  // By the pod's UID.
};

struct Circumstances {
  Policy policy = Policy::davit;
  bool is_default_recommender = false;
  bool stock_updater_runs = false;
  bool fetching_history = false;
  StringMap usage_trouble;  // By node.
};

struct Outcome {
  struct StatusChange {
    std::shared_ptr<const Vpa> vpa;
    VpaStatus status;
  };
  struct Resize {
    Key pod;
    std::string uid;
    std::int64_t vpa_generation;
    ResizePlan plan;
  };

  std::vector<StatusChange> statuses;
  std::vector<Resize> resizes;
  std::set<Subject> subjects;       // Those that must not be forgotten.
  bool lacks_custom_owner = false;  // No pod is known to be below some VPA's custom resource.
};

/// A reading with no usages only takes note of OOM kills.
Outcome run_pass(const Census& census, const Reading& reading, const Circumstances& circumstances,
                 Memory& memory);

}  // namespace davit::rightsizing
