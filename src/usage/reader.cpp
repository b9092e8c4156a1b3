#include "usage/reader.hpp"

namespace davit::usage {
namespace {

constexpr kube::Resource pod_metrics{"metrics.k8s.io/v1beta1", "PodMetrics", "pods"};
constexpr Duration rate_lifetime = 5min;

std::string kubelet_url(View node) {
  const View status = node["status"];
  const auto port = status["daemonEndpoints"]["kubeletEndpoint"]["Port"].integer(10250);
  return "https://" +
         to_string(net::Address{status["addresses"].find("type", "InternalIP")["address"].string(),
                                static_cast<std::uint16_t>(port)});
}

std::string explained(const Error& error, std::string_view node) {
  const bool untrusted = error.message.contains("certificate");
  return fmt::format(
      "the kubelet of {} gives no usage: {}{}", node, error.message,
      untrusted ? "; give its CA with --kubelet-ca, or use --kubelet-insecure-tls" : "");
}

}  // namespace

Task<Result<ContainerUsages>> Reader::read(Scope scope) {
  silent_nodes_.clear();
  auto usages = co_await from_metrics_api(scope);
  if (usages) co_return usages;
  co_return co_await from_kubelets(scope, usages.error());
}

Task<Result<ContainerUsages>> Reader::from_metrics_api(const Scope& scope) {
  ContainerUsages usages;
  for (const std::string& ns : scope.namespaces) {
    const std::string path =
        http::with_query(pod_metrics.collection(ns), {{"labelSelector", scope.label_selector}});
    CO_TRY_LET(list, co_await api_.get(path, scope.patience));
    for (const View metrics : View(list)["items"].items()) read_pod_metrics(metrics, usages);
  }
  co_return usages;
}

Task<Result<ContainerUsages>> Reader::from_kubelets(const Scope& scope, const Error& api_failure) {
  const Timestamp long_ago = WallClock::now() - rate_lifetime;
  std::erase_if(rates_, [&](const auto& entry) { return entry.second.older_than(long_ago); });

  ContainerUsages usages;
  Jobs requests;
  for (const auto& [name, node] : scope.nodes) requests.start(ask_kubelet(name, scope, usages));
  co_await requests.join();

  const std::string why_asked =
      api_failure.fault == Fault::not_found
          ? "there is no metrics API"
          : fmt::format("the metrics API fails ({})", api_failure.message);
  for (auto& [name, trouble] : silent_nodes_)
    trouble = fmt::format("{}, and {}", why_asked, trouble);
  if (usages.empty() && !silent_nodes_.empty()) {
    co_return fail(Fault::unavailable, "{}", silent_nodes_.begin()->second);
  }
  co_return usages;
}

Task<Result<std::string>> Reader::kubelet_page(const std::string& name, View node,
                                               Duration patience) {
  constexpr auto path = "/metrics/resource";
  if (trust_.through_api_server) {
    auto page = co_await api_.get_text(kube::nodes.path({"", name}) + "/proxy" + path, patience);
    if (page || !node.exists()) co_return page;
  }
  if (!node.exists()) co_return fail(Fault::not_found, "its address is not known");
  const std::string& authority =
      trust_.authority.empty() ? api_.config().tls.authority : trust_.authority;
  CO_TRY_LET(kubelet,
             api_.at(kubelet_url(node), {.authority = authority, .insecure = trust_.insecure}));
  co_return co_await kubelet->get_text(path, patience);
}

Task<> Reader::ask_kubelet(const std::string& name, const Scope& scope, ContainerUsages& into) {
  const auto page =
      co_await kubelet_page(name, kube::view_of(scope.nodes.at(name)), scope.patience);
  if (!page) {
    silent_nodes_[name] = explained(page.error(), name);
    co_return;
  }
  for (const auto& [container, counters] : read_kubelet_page(*page)) {
    if (!counters.cpu_at) continue;
    CpuRate& rate = rates_[container];
    rate.record(*counters.cpu_at, counters.cpu_seconds);
    if (const auto millicores = rate.millicores()) {
      into[container] = {*millicores, counters.memory_bytes};
    }
  }
}

}  // namespace davit::usage
