#pragma once

#include "workload/pod_parts.hpp"

namespace davit::mesh {

/// A container that is being put together, with the volumes that it needs of its pod.
struct Container {
  Container(std::string_view name, std::string_view image, std::string_view pull_policy);

  void set_variable(std::string_view name, std::string_view value);
  void add_variables(View list);
  void add_pod_name_variable();
  void mount(Json volume, std::string_view path);
  /// Mounts one key of a Secret in `folder`, and returns the file's path.
  std::string mount_secret(std::string_view secret, std::string_view key, std::string_view folder);

  JsonObject json;
  JsonArray volumes;
};

}  // namespace davit::mesh
