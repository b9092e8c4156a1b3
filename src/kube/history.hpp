#pragma once

#include "kube/api.hpp"

// Davit keeps what it has learned in the ConfigMaps `davit-history-<topic>-<n>`. Each topic has
// several parts, as a ConfigMap holds only 1 MiB.
namespace davit::kube {

struct HistoryParts {
  Api& api;
  std::string ns;
  std::string topic;

  std::string name_of(std::uint64_t part) const {
    return fmt::format("davit-history-{}-{}", topic, part);
  }
  /// Gives `take` each ConfigMap, with few in memory at once.
  Task<Result<>> read(std::function<void(Json)> take) const;
  Task<Result<>> write(std::string name, JsonObject data) const;
};

}  // namespace davit::kube
