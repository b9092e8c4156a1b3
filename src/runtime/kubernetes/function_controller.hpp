#pragma once

#include "kube/work_queue.hpp"
#include "runtime/kubernetes/function_tracker.hpp"

namespace davit::kubernetes {

/// Gives each Function its children and its status, for as long as this lives. Only the leader has
/// one. It never writes to a Function's spec.
class FunctionController {
 public:
  FunctionController(Cluster& cluster, FunctionTracker& tracker);
  FunctionController(const FunctionController&) = delete;
  FunctionController& operator=(const FunctionController&) = delete;
  ~FunctionController();

 private:
  struct Outcome {
    std::optional<openfaas::Stall> stall;
    kube::Next next;
  };

  Task<Result<kube::Next>> reconcile(Key key);
  Task<Result<Outcome>> converge(View object);
  Task<Result<>> report(View object, const openfaas::FunctionState& state);
  Task<Result<kube::Next>> remove_left_by_renaming(Key key);

  Cluster& cluster_;
  FunctionTracker& tracker_;
  kube::WorkQueue queue_;
};

}  // namespace davit::kubernetes
