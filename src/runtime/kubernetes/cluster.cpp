#include "runtime/kubernetes/cluster.hpp"

#include "dialects/crds.hpp"
#include "dialects/openfaas/function.hpp"
#include "runtime/runtime.hpp"

namespace davit::kubernetes {
namespace {

constexpr std::string_view function_crd = "functions.openfaas.com";

std::string function_of_child(View child) {
  return std::string(kube::label_of(child, openfaas::function_label));
}

std::string name_in_spec(View function) { return function["spec"]["name"].string(); }

std::string targeted_deployment(View autoscaler) {
  const View target = autoscaler["spec"]["scaleTargetRef"];
  return target["kind"].text() == "Deployment" ? target["name"].string() : "";
}

void keep_only(JsonObject& object, std::initializer_list<std::string_view> keys) {
  JsonObject kept;
  for (const std::string_view key : keys) {
    if (Json* value = object.if_contains(key)) kept[key] = std::move(*value);
  }
  object = std::move(kept);
}

void keep_metadata(JsonObject& object) { keep_only(object, {"metadata"}); }
void drop_status(JsonObject& object) { object.erase("status"); }
void trim_pod(JsonObject& pod) { keep_only(object_at(pod, "spec"), {"nodeName"}); }
void trim_node(JsonObject& node) {
  keep_only(object_at(node, "status"), {"addresses", "daemonEndpoints"});
}

bool is_listed(const Strings& list, std::string_view word) {
  return std::ranges::find(list, word) != list.end();
}

}  // namespace

Cluster::Cluster(kube::Api& client, Settings chosen)
    : api(client),
      settings(std::move(chosen)),
      recorder(client),
      functions(name_in_spec),
      deployments(function_of_child),
      services(function_of_child),
      budgets(function_of_child),
      pods(function_of_child),
      autoscalers(targeted_deployment),
      watcher_(client) {
  profiles.observe([this](View, View) { parsed_profiles_.reset(); });
}

Task<> Cluster::sync() {
  const Strings& scope = settings.namespaces;
  const StringMap labelled = {{"labelSelector", std::string(openfaas::function_label)}};
  watcher_.start({function_resource, scope}, functions);
  watcher_.start({profile_resource, {settings.system_namespace}}, profiles);
  watcher_.start({kube::deployments, scope, labelled}, deployments);
  watcher_.start({kube::services, scope, labelled, drop_status}, services);
  watcher_.start({kube::disruption_budgets, scope, {}, drop_status}, budgets);
  watcher_.start({kube::pods, scope, labelled, trim_pod}, pods);
  watcher_.start({kube::autoscalers, scope, {}, drop_status}, autoscalers);
  watcher_.start({kube::nodes, {}, {}, trim_node, "nodes' weights will have no effect"}, nodes);
  watcher_.start({kube::namespaces, {}, {}, keep_metadata, "only the function namespace is served"},
                 namespaces);
  if (settings.kinds.empty()) {
    const StringMap named = {{"fieldSelector", fmt::format("metadata.name={}", function_crd)}};
    watcher_.start({kube::crds, {}, named, keep_metadata, "name the kinds to serve with --kinds"},
                   crds);
  }
  return watcher_.synced();
}

Result<> Cluster::serves_functions() const {
  if (is_listed(settings.kinds, "openfaas")) return {};
  if (!settings.kinds.empty()) {
    return fail(Fault::unsupported, "Functions are passed over, as --kinds does not name openfaas");
  }
  const kube::Object crd = crds.find({"", std::string(function_crd)});
  if (!crd) {
    return fail(Fault::unsupported,
                "Functions are passed over until their CRD is installed: "
                "davit crds openfaas | kubectl apply -f -");
  }
  if (kube::label_of(*crd, own_crd_label).empty()) {
    return fail(Fault::unsupported,
                "Functions are passed over, as their CRD is not Davit's and another operator may "
                "serve them; --kinds openfaas serves them here");
  }
  return {};
}

bool Cluster::is_function_namespace(View ns) const {
  const std::string name = kube::key_of(ns).name;
  if (name == settings.function_namespace) return true;
  return name != "kube-system" && name != settings.system_namespace &&
         (settings.namespaces.empty() || is_listed(settings.namespaces, name)) &&
         kube::annotation_of(ns, function_namespace_mark) == "1" && !kube::is_being_deleted(ns);
}

bool Cluster::is_function_namespace(const std::string& name) const {
  return name == settings.function_namespace ||
         is_function_namespace(kube::view_of(namespaces.find({"", name})));
}

const Profiles& Cluster::known_profiles() {
  if (parsed_profiles_) return *parsed_profiles_;
  Profiles& parsed = parsed_profiles_.emplace();
  for (const auto& [key, object] : profiles.all()) add_profile(parsed, *object);
  return parsed;
}

void add_profile(Profiles& profiles, View object) {
  Problems problems;  // The Profile keeps its own fault, and tells each workload that uses it.
  profiles[kube::key_of(object).name] = read_profile(Field(object.json(), problems));
}

}  // namespace davit::kubernetes
