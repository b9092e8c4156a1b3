#pragma once

#include "dialects/mesh/component.hpp"

// What a Pulsar instance is told about its function.
namespace davit::mesh {

constexpr int grpc_port = 9093;
constexpr int metrics_port = 9094;

/// Pulsar's FunctionDetails, as protobuf JSON.
std::string function_details(const Component& component, int parallelism);

/// The Go runtime's configuration, without what is known only in the pod.
std::string go_configuration(const Component& component, int parallelism);

/// True if a sidecar, and not the instance, sends the log to `logTopic`.
bool has_log_sidecar(const Component& component);

}  // namespace davit::mesh
