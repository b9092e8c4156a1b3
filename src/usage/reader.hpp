#pragma once

#include <set>

#include "kube/api.hpp"
#include "usage/samples.hpp"

namespace davit::usage {

/// Kubelets often have certificates that the cluster's CA did not sign.
struct KubeletTrust {
  std::string authority;  // PEM. By default the cluster's.
  bool insecure = false;
};

/// Reads containers' CPU and memory from the metrics API where there is one, and otherwise from
/// the kubelets. From those, a container has a figure once it has been seen by two reads.
class Reader {
 public:
  struct Scope {
    std::set<std::string> namespaces;
    std::string label_selector;
    std::map<std::string, kube::Object> nodes;  // Those that the pods of interest are on.
  };

  Reader(kube::Api& api, KubeletTrust trust) : api_(api), trust_(std::move(trust)) {}

  /// The result may hold containers outside the scope. It fails only if no source answers.
  Task<Result<ContainerUsages>> read(Scope scope);

 private:
  Task<Result<ContainerUsages>> from_metrics_api(const Scope& scope);
  Task<Result<ContainerUsages>> from_kubelets(const Scope& scope);
  Task<> ask_kubelet(kube::Object node, ContainerUsages& into, std::optional<Error>& failure);

  kube::Api& api_;
  KubeletTrust trust_;
  std::map<Container, CpuRate> rates_;
};

}  // namespace davit::usage
