#pragma once

#include "dialects/openfaas/function.hpp"

namespace davit::openfaas {

/// The objects that take over a Deployment which OpenFaaS made.
struct Imported {
  Function as_found;
  Function function;                  // It also adopts the Deployment, and names the Profile.
  std::optional<JsonObject> profile;  // For what the pods have and a Function cannot say.
};

Imported import_deployment(View deployment, std::string_view system_namespace);

}  // namespace davit::openfaas
