#include "dialects/mesh/backend_config.hpp"

#include "dialects/crds.hpp"
#include "dialects/mesh/container.hpp"
#include "dialects/schema.hpp"

namespace davit::mesh {
namespace {

bool is_any_of(std::string_view key, std::initializer_list<std::string_view> keys) {
  return std::ranges::find(keys, key) != keys.end();
}

Json layered(std::string_view key, const Json& lower, const Json& upper) {
  if (upper.is_null()) return lower;
  Json both = lower;
  if (is_any_of(key, {"labels", "annotations", "nodeSelector"})) {
    for (const auto& [name, value] : View(upper).members()) both.get_object()[name] = value;
  } else if (is_any_of(key, {"env", "volumes", "imagePullSecrets", "sidecars", "initContainers"})) {
    for (const Json& item : View(upper).items()) put_by_key(both.get_array(), "name", item);
  } else if (key == "tolerations") {
    for (const Json& item : View(upper).items()) both.get_array().push_back(item);
  } else {
    return upper;
  }
  return both;
}

}  // namespace

std::optional<Json> read_backend_config(const Field& object) {
  const std::size_t known_errors = object.problems().error_count();
  const Field name = object["metadata"]["name"];
  if (name.text() != global_config_name && name.text() != namespace_config_name) {
    name.warn("has no effect unless it is {} or {}", namespace_config_name, global_config_name);
  }
  Json spec = conform(object["spec"], spec_schema("mesh", "BackendConfig"));
  if (object.problems().error_count() > known_errors) return std::nullopt;
  return spec;
}

Component with_defaults_from(View config, Component component) {
  JsonObject& pod = object_at(component.json.get_object(), "pod");
  for (const auto& [key, value] : config["pod"].members()) pod[key] = layered(key, value, pod[key]);
  component.shared_variables.merge(config["env"].string_map());
  return component;
}

}  // namespace davit::mesh
