#pragma once

#include "base/field.hpp"
#include "workload/workload.hpp"

// The labels, annotations and variables through which an OpenFaaS function is tuned.
namespace davit::openfaas {

bool is_scaling_label(std::string_view key);
bool is_known_annotation(std::string_view key);
/// True for keys about scaling, routing, retries and triggers. They never reach a pod template.
bool is_routing_key(std::string_view key);

/// Warns of settings that are misspelt, or given as a label where an annotation is meant or the
/// other way round.
void check_settings(const Field& labels, const Field& annotations);

Scaling read_scaling(const Field& labels, const Field& annotations);
Traffic read_traffic(const Field& environment);

struct Probes {
  JsonObject liveness;
  JsonObject readiness;
  std::string early_path;  // What the gateway may try before the kubelet does, if anything.
};
Probes read_probes(const Field& annotations);

}  // namespace davit::openfaas
