#pragma once

#include <set>

#include "kube/api.hpp"
#include "usage/samples.hpp"

namespace davit::usage {

/// Kubelets often have certificates that the cluster's CA did not sign.
struct KubeletTrust {
  std::string authority;  // PEM. By default the cluster's.
  bool insecure = false;
  /// Try the API server's proxy first. It is for a person, whose machine may not reach the nodes,
  /// and never for the server: the right to use it is also the right to run commands in pods.
  bool through_api_server = false;
};

/// Reads containers' CPU and memory from the metrics API where there is one, and otherwise from
/// the kubelets. From those, a container has a figure once it has been seen by two reads.
class Reader {
 public:
  struct Scope {
    std::set<std::string> namespaces;
    std::string label_selector;
    std::map<std::string, kube::Object> nodes;  // Those that the pods of interest are on.
    Duration patience = 3s;                     // With each request.
  };

  Reader(kube::Api& api, KubeletTrust trust) : api_(api), trust_(std::move(trust)) {}

  /// The result may hold containers outside the scope. It fails only if no source answers.
  Task<Result<ContainerUsages>> read(Scope scope);
  /// The nodes of which the last read learnt nothing, and why.
  const StringMap& silent_nodes() const { return silent_nodes_; }

 private:
  Task<Result<ContainerUsages>> from_metrics_api(const Scope& scope);
  Task<Result<ContainerUsages>> from_kubelets(const Scope& scope, const Error& api_failure);
  Task<Result<std::string>> kubelet_page(const std::string& name, View node, Duration patience);
  Task<> ask_kubelet(const std::string& name, const Scope& scope, ContainerUsages& into);

  kube::Api& api_;
  KubeletTrust trust_;
  std::map<Container, CpuRate> rates_;
  StringMap silent_nodes_;
};

}  // namespace davit::usage
