#include "loops/camel_operator.hpp"

#include "runtime/kubernetes/camel/integration_controller.hpp"
#include "runtime/kubernetes/camel/pipe_controller.hpp"

namespace davit::loops {
namespace {

Task<> serve(kubernetes::Cluster& cluster, kubernetes::CamelSettings settings) {
  kubernetes::CamelCluster camel(cluster, std::move(settings));
  co_await camel.sync();
  const kubernetes::PipeController pipes(camel);
  const kubernetes::IntegrationController integrations(camel);
  Condition cancelled;
  co_await cancelled.wait();
}

}  // namespace

Task<> operate_camel(kubernetes::Cluster& cluster, kubernetes::CamelSettings settings) {
  return cluster.camel_gate.while_served(
      [&cluster, settings = std::move(settings)] { return serve(cluster, settings); });
}

}  // namespace davit::loops
