#pragma once

#include "diagnosis/snapshot.hpp"

namespace davit::diagnosis {

struct Finding {
  std::string check;  // One word, for scripts.
  std::string subject;
  std::string what;
  std::string fix;
};

/// What is wrong with the workloads of a snapshot, whoever runs them.
std::vector<Finding> check_workloads(const Snapshot& snapshot);

/// What an installed Davit may not do and has to. Asking changes nothing.
Task<Result<std::vector<Finding>>> check_permissions(kube::Api& api, std::string system_namespace);

}  // namespace davit::diagnosis
