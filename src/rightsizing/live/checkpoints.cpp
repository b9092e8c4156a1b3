#include "rightsizing/live/checkpoints.hpp"

#include "base/log.hpp"
#include "rightsizing/advice/saved_history.hpp"

namespace davit::rightsizing {

Task<Result<std::map<std::string, Histories>>> read_checkpoints(kube::Api& api, std::string ns) {
  constexpr kube::Resource checkpoints{"autoscaling.k8s.io/v1", "VerticalPodAutoscalerCheckpoint",
                                       "verticalpodautoscalercheckpoints"};
  std::map<std::string, Histories> by_vpa;
  const auto take = [&](const Json& checkpoint) {
    const View spec = View(checkpoint)["spec"];
    if (auto history = read_checkpoint(View(checkpoint)["status"])) {
      by_vpa[spec["vpaObjectName"].string()][spec["containerName"].string()] = std::move(*history);
    } else {
      log::warn("the checkpoint {} is passed over: {}", to_string(kube::key_of(checkpoint)),
                history.error().message);
    }
  };
  const auto listed = co_await api.list(checkpoints.collection(ns), {}, take);
  if (!listed && listed.error().fault != Fault::not_found)
    co_return std::unexpected(listed.error());
  co_return by_vpa;
}

}  // namespace davit::rightsizing
