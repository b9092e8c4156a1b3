#pragma once

#include "runtime/kubernetes/function_tracker.hpp"
#include "runtime/runtime.hpp"

namespace davit::kubernetes {

/// The management API's reads and writes of Function objects. Reads go to the API server, as the
/// change before them may have gone through another gateway.
class FunctionObjects {
 public:
  FunctionObjects(Cluster& cluster, FunctionTracker& tracker)
      : cluster_(cluster), tracker_(tracker) {}

  Task<Result<std::vector<openfaas::FunctionState>>> list(std::string ns);
  Task<Result<openfaas::FunctionState>> get(Key key);
  Task<Result<>> put(openfaas::Definition definition, Runtime::Write write);
  Task<Result<>> remove(Key key);

 private:
  Task<Result<Json>> fetch(Key key);
  Task<Result<Json>> fetch_for_change(Key key);
  Task<Result<>> check(const Workload& workload);
  Task<Result<Json>> create(const openfaas::Function& function);
  Task<Result<Json>> replace(View current, const openfaas::Function& function);
  openfaas::FunctionState state_of(View object, std::vector<kube::Object> deployments) const;

  Cluster& cluster_;
  FunctionTracker& tracker_;
};

}  // namespace davit::kubernetes
