#include "runtime/kubernetes/history.hpp"

namespace davit::kubernetes {
namespace {

constexpr std::string_view topic_label = "davit.dev/history";
constexpr std::uint64_t part_count = 32;

}  // namespace

std::string History::part_for(std::string_view key) const {
  return fmt::format("davit-history-{}-{}", topic_, stable_hash(key) % part_count);
}

Task<Result<StringMap>> History::load() {
  const StringMap query = {{"labelSelector", fmt::format("{}={}", topic_label, topic_)}};
  CO_TRY_LET(parts, co_await api_.list(kube::config_maps.collection(ns_), query));
  stored_.clear();
  StringMap entries;
  for (const View part : parts) {
    const StringMap& data = stored_[kube::key_of(part).name] = part["data"].string_map();
    entries.insert(data.begin(), data.end());
  }
  co_return entries;
}

Task<Result<>> History::save(StringMap entries) {
  std::map<std::string, StringMap> parts;
  for (const auto& [name, data] : stored_) parts[name] = {};
  for (auto& [key, value] : entries) parts[part_for(key)][key] = std::move(value);

  for (auto& [name, data] : parts) {
    if (stored_[name] == data) continue;
    JsonObject part{{"apiVersion", "v1"}, {"kind", "ConfigMap"}, {"data", to_json(data)}};
    object_at(part, "metadata")["name"] = name;
    object_at(object_at(part, "metadata"), "labels")[topic_label] = topic_;
    CO_TRY(co_await api_.apply(kube::config_maps.path({ns_, name}), Json(std::move(part))));
    stored_[name] = std::move(data);
  }
  co_return {};
}

}  // namespace davit::kubernetes
