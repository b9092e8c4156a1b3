#include "dialects/openfaas/import.hpp"

#include "dialects/openfaas/to_workload.hpp"

namespace davit::openfaas {
namespace {

bool is_bookkeeping(std::string_view key) {
  return key == function_label || key == "uid" || key == pool_label || key == applied_annotation ||
         key == bounds_annotation || key == "com.openfaas.function.spec" ||
         key.starts_with("deployment.kubernetes.io/") || key.starts_with("kubectl.kubernetes.io/");
}

StringMap users_part(View map) {
  StringMap entries = map.string_map();
  std::erase_if(entries, [](const auto& entry) { return is_bookkeeping(entry.first); });
  return entries;
}

/// The members of `object` other than `carried`, and than those which hold Kubernetes's default.
JsonObject remainder(View object, std::initializer_list<std::string_view> carried) {
  static const StringMap defaults = {{"dnsPolicy", "ClusterFirst"},
                                     {"schedulerName", "default-scheduler"},
                                     {"terminationMessagePath", "/dev/termination-log"},
                                     {"terminationMessagePolicy", "File"}};
  JsonObject rest;
  for (const auto& [key, value] : object.members()) {
    const bool is_default = value.is_string() && lookup(defaults, key) == View(value).text();
    if (is_default || std::ranges::find(carried, std::string_view(key)) != carried.end()) continue;
    set_unless_empty(rest, key, value);
    if (key == "automountServiceAccountToken") rest[key] = value;  // False is not its default.
  }
  return rest;
}

void import_environment(View container, Function& function, JsonObject& leftover) {
  for (const View variable : container["env"].items()) {
    const std::string name = variable["name"].string();
    if (variable["valueFrom"].exists()) {
      array_at(leftover, "env").push_back(variable.json());
    } else if (name == "fprocess") {
      function.fprocess = variable["value"].text();
    } else if (name != "OPENFAAS_NAME") {
      function.environment[name] = variable["value"].text();
    }
  }
}

void import_volumes(View pod, Function& function, JsonObject& pod_leftover,
                    JsonObject& container_leftover) {
  std::set<std::string_view> carried;
  for (const View mount : pod["containers"][0]["volumeMounts"].items()) {
    const View volume = pod["volumes"].find("name", mount["name"].text());
    if (mount["mountPath"].text() == secrets_path && volume["projected"].exists()) {
      for (const View source : volume["projected"]["sources"].items()) {
        function.secrets.push_back(source["secret"]["name"].string());
      }
    } else if (mount["name"].text() != "temp" || !function.read_only_root) {
      array_at(container_leftover, "volumeMounts").push_back(mount.json());
      continue;
    }
    carried.insert(mount["name"].text());
  }
  for (const View volume : pod["volumes"].items()) {
    if (!carried.contains(volume["name"].text())) {
      array_at(pod_leftover, "volumes").push_back(volume.json());
    }
  }
  for (const View secret : pod["imagePullSecrets"].items()) {
    function.secrets.push_back(secret["name"].string());
  }
}

Imported adopting(Function found, JsonObject pod_leftover, std::string_view system_namespace) {
  Imported imported{.as_found = found, .function = std::move(found)};
  StringMap& annotations = imported.function.annotations;
  annotations[std::string(adopt_annotation)] = "true";
  if (pod_leftover.empty()) return imported;

  // There is no telling which settings came from the function's own Profiles and which from a
  // patch, so all are kept. This one merges first, so that edits to the others still win.
  const std::string name = "imported." + to_string(imported.function.key);
  std::string& profiles = annotations["com.openfaas.profile"];
  profiles = profiles.empty() ? name : name + "," + profiles;
  imported.profile = JsonObject{{"apiVersion", "openfaas.com/v1"},
                                {"kind", "Profile"},
                                {"metadata", {{"name", name}, {"namespace", system_namespace}}},
                                {"spec", JsonObject{{"podSpec", std::move(pod_leftover)}}}};
  return imported;
}

}  // namespace

Imported import_deployment(View deployment, std::string_view system_namespace) {
  const View metadata = deployment["metadata"];
  const View pod_template = deployment["spec"]["template"];
  const View pod = pod_template["spec"];
  const View container = pod["containers"][0];

  Function function{
      .key = {metadata["namespace"].string(), metadata["labels"][function_label].string()},
      .image = container["image"].string(),
      .labels = users_part(pod_template["metadata"]["labels"]),
      .annotations = users_part(pod_template["metadata"]["annotations"]),
      .limits = container["resources"]["limits"].string_map(),
      .requests = container["resources"]["requests"].string_map(),
      .read_only_root = container["securityContext"]["readOnlyRootFilesystem"].flag()};
  function.labels.merge(users_part(metadata["labels"]));
  function.annotations.merge(users_part(metadata["annotations"]));
  if (lookup(function.annotations, "prometheus.io.scrape") == "false") {
    function.annotations.erase("prometheus.io.scrape");
  }
  if (const auto account = pod["serviceAccountName"].text("default"); account != "default") {
    function.annotations.emplace("com.openfaas.serviceaccount", account);
  }
  for (const auto& [key, value] : pod["nodeSelector"].string_map()) {
    function.constraints.push_back(fmt::format("{}={}", key, value));
  }

  JsonObject pod_leftover =
      remainder(pod, {"containers", "volumes", "nodeSelector", "imagePullSecrets", "restartPolicy",
                      "serviceAccount", "serviceAccountName", "terminationGracePeriodSeconds"});
  JsonObject container_leftover =
      remainder(container, {"name", "image", "imagePullPolicy", "env", "ports", "resources",
                            "livenessProbe", "readinessProbe", "volumeMounts", "securityContext"});
  set_unless_empty(container_leftover, "securityContext",
                   remainder(container["securityContext"], {"readOnlyRootFilesystem"}));
  import_environment(container, function, container_leftover);
  import_volumes(pod, function, pod_leftover, container_leftover);
  // An image that was probed through its lock file may not answer HTTP probes.
  for (const auto* probe : {"livenessProbe", "readinessProbe"}) {
    if (container[probe]["exec"].exists()) {
      container_leftover[probe] = {
          {"$patch", "replace"}, {"exec", container[probe]["exec"].json()}, {"periodSeconds", 2}};
    }
  }
  if (!container_leftover.empty()) {
    array_at(pod_leftover, "containers").emplace_back(std::move(container_leftover));
  }
  for (const Json& sidecar : pod["containers"].items().subspan(container.exists() ? 1 : 0)) {
    array_at(pod_leftover, "containers").push_back(sidecar);
  }

  return adopting(std::move(function), std::move(pod_leftover), system_namespace);
}

}  // namespace davit::openfaas
