#pragma once

#include "kube/recorder.hpp"
#include "kube/watcher.hpp"
#include "workload/profile.hpp"

namespace davit::kubernetes {

constexpr kube::Resource function_resource{"openfaas.com/v1", "Function", "functions"};
constexpr kube::Resource profile_resource{"openfaas.com/v1", "Profile", "profiles"};

struct Settings {
  std::string system_namespace = "openfaas";
  std::string function_namespace = "openfaas-fn";
  Strings namespaces;  // To watch. Empty for all.
  Strings kinds;       // To serve. Empty for those whose CRDs are Davit's own.
  std::string image_pull_policy = "Always";
};

/// The cluster as this process knows it. Children and pods are grouped by their function's name,
/// Functions by `spec.name`, and autoscalers by the Deployment that they target.
class Cluster {
 public:
  Cluster(kube::Api& client, Settings chosen);

  /// Starts the watches, and ends when every store is filled. Add observers first.
  Task<> sync();

  /// Fails with the reason why Functions are passed over.
  Result<> serves_functions() const;
  bool is_function_namespace(View ns) const;
  bool is_function_namespace(const std::string& name) const;
  const Profiles& known_profiles();

  kube::Api& api;
  const Settings settings;
  kube::Recorder recorder;
  kube::Store functions;
  kube::Store profiles;
  kube::Store deployments;
  kube::Store services;
  kube::Store budgets;
  kube::Store pods;
  kube::Store autoscalers;
  kube::Store nodes;
  kube::Store namespaces;
  kube::Store crds;

 private:
  std::optional<Profiles> parsed_profiles_;
  kube::Watcher watcher_;
};

void add_profile(Profiles& profiles, View object);

}  // namespace davit::kubernetes
