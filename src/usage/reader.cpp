#include "usage/reader.hpp"

namespace davit::usage {
namespace {

constexpr kube::Resource pod_metrics{"metrics.k8s.io/v1beta1", "PodMetrics", "pods"};
constexpr Duration patience = 3s;
constexpr Duration rate_lifetime = 5min;

std::string kubelet_url(View node) {
  const View status = node["status"];
  const auto port = status["daemonEndpoints"]["kubeletEndpoint"]["Port"].integer(10250);
  return "https://" +
         to_string(net::Address{status["addresses"].find("type", "InternalIP")["address"].string(),
                                static_cast<std::uint16_t>(port)});
}

Error explained(const Error& error, std::string_view node) {
  const bool untrusted = error.message.contains("certificate");
  return {Fault::unavailable,
          fmt::format(
              "there is no metrics API, and the kubelet of {} gives no usage: {}{}", node,
              error.message,
              untrusted ? "; give its CA with --kubelet-ca, or use --kubelet-insecure-tls" : "")};
}

}  // namespace

Task<Result<ContainerUsages>> Reader::read(Scope scope) {
  auto usages = co_await from_metrics_api(scope);
  if (usages) co_return usages;
  co_return co_await from_kubelets(scope);
}

Task<Result<ContainerUsages>> Reader::from_metrics_api(const Scope& scope) {
  ContainerUsages usages;
  for (const std::string& ns : scope.namespaces) {
    const std::string path =
        http::with_query(pod_metrics.collection(ns), {{"labelSelector", scope.label_selector}});
    CO_TRY_LET(list, co_await api_.get(path, patience));
    for (const View metrics : View(list)["items"].items()) read_pod_metrics(metrics, usages);
  }
  co_return usages;
}

Task<Result<ContainerUsages>> Reader::from_kubelets(const Scope& scope) {
  const Timestamp long_ago = WallClock::now() - rate_lifetime;
  std::erase_if(rates_, [&](const auto& entry) { return entry.second.older_than(long_ago); });

  ContainerUsages usages;
  std::optional<Error> failure;
  Jobs requests;
  for (const auto& [name, node] : scope.nodes) requests.start(ask_kubelet(node, usages, failure));
  co_await requests.join();
  if (usages.empty() && failure) co_return std::unexpected(*failure);
  co_return usages;
}

Task<> Reader::ask_kubelet(kube::Object node, ContainerUsages& into,
                           std::optional<Error>& failure) {
  const std::string& authority =
      trust_.authority.empty() ? api_.config().tls.authority : trust_.authority;
  auto kubelet = api_.at(kubelet_url(*node), {.authority = authority, .insecure = trust_.insecure});
  const Result<std::string> page =
      kubelet ? co_await (*kubelet)->get_text("/metrics/resource", patience)
              : std::unexpected(kubelet.error());
  if (!page) {
    failure = explained(page.error(), kube::key_of(*node).name);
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
