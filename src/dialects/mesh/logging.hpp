#pragma once

#include "dialects/mesh/connection.hpp"

namespace davit::mesh {

/// Has the runtime's log configuration written by `script`, or mounted. Returns its path.
std::string configure_java_log(Script& script, Container& container, const Component& component);
std::string configure_python_log(Script& script, Container& container, const Component& component);

/// The Filebeat container that sends the log files of `instance` to the log topic.
Container log_sidecar(const Component& component, Container& instance);

}  // namespace davit::mesh
