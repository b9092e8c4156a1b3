#include "workload/strategic_merge.hpp"

#include <algorithm>

namespace davit {
namespace {

/// From the patchMergeKey tags of Kubernetes's core/v1 types.
std::string_view merge_key_of(std::string_view list) {
  static const StringMap keys = {{"containers", "name"},
                                 {"initContainers", "name"},
                                 {"env", "name"},
                                 {"volumes", "name"},
                                 {"imagePullSecrets", "name"},
                                 {"schedulingGates", "name"},
                                 {"resourceClaims", "name"},
                                 {"ports", "containerPort"},
                                 {"volumeMounts", "mountPath"},
                                 {"volumeDevices", "devicePath"},
                                 {"hostAliases", "ip"},
                                 {"topologySpreadConstraints", "topologyKey"}};
  return lookup(keys, list);
}

std::string_view directive(View value) { return value["$patch"].text(); }

void merge_list(JsonArray& target, const Json& patch, std::string_view list) {
  const std::string_view key = merge_key_of(list);
  if (View(patch).find("$patch", "replace").members().size() == 1) target.clear();
  for (const View item : View(patch).items()) {
    if (item.members().size() == 1 && directive(item) == "replace") continue;
    auto* same = std::ranges::find_if(target, [&](View existing) {
      return item[key].exists() && existing[key].json() == item[key].json();
    });
    if (directive(item) == "delete") {
      if (same != target.end()) target.erase(same);
    } else if (same == target.end()) {
      strategic_merge(target.emplace_back(JsonObject()).get_object(), item.members());
    } else {
      // A volume has one source, so naming another must not leave the old one beside it.
      if (list == "volumes") {
        for (const auto& member : JsonObject(same->get_object())) {
          if (item.members().size() > 1 && !item[member.key()].exists()) {
            same->get_object().erase(member.key());
          }
        }
      }
      strategic_merge(same->get_object(), item.members());
    }
  }
}

}  // namespace

void strategic_merge(JsonObject& target, const JsonObject& patch) {
  if (const Json* own = patch.if_contains("$patch");
      own != nullptr && View(*own).text() == "replace") {
    target.clear();
  }
  for (const auto& [key, value] : patch) {
    if (key.starts_with('$')) continue;
    if (value.is_null() || directive(value) == "delete") {
      target.stable_erase(key);
    } else if (value.is_object()) {
      strategic_merge(object_at(target, key), value.get_object());
    } else if (value.is_array() && !merge_key_of(key).empty()) {
      merge_list(array_at(target, key), value, key);
    } else {
      target[key] = value;
    }
  }
}

}  // namespace davit
