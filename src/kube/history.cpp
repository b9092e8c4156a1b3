#include "kube/history.hpp"

namespace davit::kube {
namespace {

constexpr std::string_view topic_label = "davit.dev/history";

}  // namespace

Task<Result<>> HistoryParts::read(std::function<void(Json)> take) const {
  const StringMap query = {{"labelSelector", fmt::format("{}={}", topic_label, topic)},
                           {"limit", "2"}};
  CO_TRY(co_await api.list(config_maps.collection(ns), query, std::move(take)));
  co_return {};
}

Task<Result<>> HistoryParts::write(std::string name, JsonObject data) const {
  JsonObject part{{"apiVersion", "v1"}, {"kind", "ConfigMap"}, {"data", std::move(data)}};
  object_at(part, "metadata")["name"] = name;
  object_at(object_at(part, "metadata"), "labels")[topic_label] = topic;
  CO_TRY(co_await api.apply(config_maps.path({ns, name}), Json(std::move(part))));
  co_return {};
}

}  // namespace davit::kube
