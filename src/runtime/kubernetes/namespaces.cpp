#include "runtime/kubernetes/namespaces.hpp"

namespace davit::kubernetes {
namespace {

/// Such keys switch guards like Pod Security, or keep Helm and GitOps tools from pruning.
bool is_clusters_own(std::string_view key) {
  const auto [prefix, name, has_prefix] = cut(key, "/");
  return has_prefix &&
         std::ranges::any_of(
             std::array{"kubernetes.io", "k8s.io", "helm.sh", "argoproj.io", "fluxcd.io"},
             [&](const char* domain) { return prefix.ends_with(domain); });
}

Result<> replace_entries(JsonObject& metadata, std::string_view field, StringMap wanted) {
  StringMap entries = View(metadata[field]).string_map();
  for (const auto& [key, value] : wanted) {
    if (is_clusters_own(key) && lookup(entries, key) != value) {
      return fail(Fault::invalid, "{}: {} is for the cluster's administrators to set", field,
                  quote(key));
    }
  }
  std::erase_if(entries, [](const auto& entry) { return !is_clusters_own(entry.first); });
  entries.merge(wanted);
  metadata[field] = to_json(entries);
  return {};
}

Result<> check_may_manage(const Cluster& cluster) {
  if (cluster.settings.namespaces.empty()) return {};
  return fail(Fault::unsupported,
              "this server is confined to its --namespaces ({}), so it cannot manage namespaces; "
              "with the chart, set clusterWide",
              join(cluster.settings.namespaces, ", "));
}

Task<Result<Json>> fetch(Cluster& cluster, std::string name) {
  auto object = co_await cluster.api.get(kube::namespaces.path({"", name}));
  if (object && !cluster.is_function_namespace(View(*object))) {
    co_return fail(Fault::not_found, "{}", not_for_functions(name).error().message);
  }
  co_return object;
}

}  // namespace

Task<Result<>> admit_namespace(Cluster& cluster, std::string name) {
  if (cluster.is_function_namespace(name)) co_return {};
  const auto object = co_await fetch(cluster, name);  // It may have been made a moment ago.
  if (failed_with(object, Fault::not_found) || failed_with(object, Fault::forbidden)) {
    co_return not_for_functions(name);
  }
  CO_TRY(object);
  co_await cluster.namespaces.catch_up_with(*object);
  co_return {};
}

Task<Result<std::vector<Namespace>>> list_namespaces(Cluster& cluster) {
  std::vector<Namespace> found;
  const auto listed =
      co_await cluster.api.list(kube::namespaces.collection(), {}, [&](const Json& object) {
        if (!cluster.is_function_namespace(View(object))) return;
        const View metadata = View(object)["metadata"];
        found.push_back({metadata["name"].string(), metadata["labels"].string_map(),
                         metadata["annotations"].string_map()});
      });
  if (!failed_with(listed, Fault::forbidden)) CO_TRY(listed);
  const std::string& usual = cluster.settings.function_namespace;
  if (std::ranges::find(found, usual, &Namespace::name) == found.end()) found.push_back({usual});
  co_return found;
}

Task<Result<>> put_namespace(Cluster& cluster, Namespace wanted, Runtime::Write write) {
  CO_TRY(check_may_manage(cluster));
  Json object = JsonObject{{"apiVersion", "v1"}, {"kind", "Namespace"}};
  if (write == Runtime::Write::replace) {
    CO_TRY_LET(current, co_await fetch(cluster, wanted.name));
    object = std::move(current);
  }
  JsonObject& metadata = object_at(object.as_object(), "metadata");
  metadata["name"] = wanted.name;
  CO_TRY(replace_entries(metadata, "labels", std::move(wanted.labels)));
  CO_TRY(replace_entries(metadata, "annotations", std::move(wanted.annotations)));
  CO_TRY_LET(written,
             write == Runtime::Write::replace
                 ? co_await cluster.api.update(kube::namespaces.path({"", wanted.name}), object)
                 : co_await cluster.api.create(kube::namespaces.collection(), object));
  co_await cluster.namespaces.catch_up_with(written);
  co_return {};
}

Task<Result<>> remove_namespace(Cluster& cluster, std::string name) {
  CO_TRY(check_may_manage(cluster));
  CO_TRY_LET(object, co_await fetch(cluster, name));
  CO_TRY(co_await cluster.api.remove(kube::namespaces.path({"", name}),
                                     std::string(kube::uid_of(object))));
  co_await cluster.namespaces.catch_up_with_removal(object);
  co_return {};
}

}  // namespace davit::kubernetes
