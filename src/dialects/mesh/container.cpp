#include "dialects/mesh/container.hpp"

namespace davit::mesh {

Container::Container(std::string_view name, std::string_view image, std::string_view pull_policy)
    : json{{"name", name}, {"image", image}, {"imagePullPolicy", pull_policy}} {
  JsonObject& security = object_at(json, "securityContext");
  security["allowPrivilegeEscalation"] = false;
  array_at(object_at(security, "capabilities"), "drop").emplace_back("ALL");
}

void Container::set_variable(std::string_view name, std::string_view value) {
  put_by_key(array_at(json, "env"), "name", JsonObject{{"name", name}, {"value", value}});
}

void Container::add_variables(View list) {
  for (const Json& variable : list.items()) put_by_key(array_at(json, "env"), "name", variable);
}

void Container::add_pod_name_variable() {
  JsonObject variable;
  variable["name"] = "POD_NAME";
  object_at(object_at(variable, "valueFrom"), "fieldRef")["fieldPath"] = "metadata.name";
  put_by_key(array_at(json, "env"), "name", std::move(variable));
}

void Container::mount(Json volume, std::string_view path) {
  put_by_key(array_at(json, "volumeMounts"), "mountPath",
             JsonObject{{"name", View(volume)["name"].text()}, {"mountPath", path}});
  put_by_key(volumes, "name", std::move(volume));
}

std::string Container::mount_secret(std::string_view secret, std::string_view key,
                                    std::string_view folder) {
  JsonObject source;
  source["secretName"] = secret;
  array_at(source, "items").emplace_back(JsonObject{{"key", key}, {"path", key}});
  mount(JsonObject{{"name", volume_name(fmt::format("{}-{}", secret, key))},
                   {"secret", std::move(source)}},
        folder);
  return fmt::format("{}/{}", folder, key);
}

}  // namespace davit::mesh
