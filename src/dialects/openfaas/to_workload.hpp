#pragma once

#include "dialects/openfaas/function.hpp"

namespace davit::openfaas {

constexpr std::string_view secrets_path = "/var/openfaas/secrets";

/// `spec` and `environment` are the fields that `function` was read from, and take the problems.
Workload to_workload(const Function& function, const Field& spec, const Field& environment);

}  // namespace davit::openfaas
