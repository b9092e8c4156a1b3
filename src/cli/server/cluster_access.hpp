#pragma once

#include "cli/command.hpp"
#include "kube/api.hpp"

namespace davit::cli {

inline Flags cluster_flags(kube::ConfigChoice& choice) {
  return {{"--kubeconfig", &choice.kubeconfig, "Kubeconfig to use, in place of $KUBECONFIG"},
          {"--context", &choice.context, "Context of the kubeconfig to use"}};
}

inline Result<std::unique_ptr<kube::Api>> connect_to_cluster(const kube::ConfigChoice& choice) {
  TRY_LET(config, kube::load_config(choice));
  return kube::Api::create(std::move(config));
}

}  // namespace davit::cli
