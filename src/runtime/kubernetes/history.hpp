#pragma once

#include "kube/api.hpp"

namespace davit::kubernetes {

/// A map kept in the ConfigMaps `davit-history-<topic>-<n>`. It is split, as one ConfigMap holds
/// only 1 MiB, and only the parts that have changed since `load` or the last `save` are written.
class History {
 public:
  History(kube::Api& api, std::string ns, std::string topic)
      : api_(api), ns_(std::move(ns)), topic_(std::move(topic)) {}

  Task<Result<StringMap>> load();
  Task<Result<>> save(StringMap entries);

 private:
  std::string part_for(std::string_view key) const;

  kube::Api& api_;
  std::string ns_;
  std::string topic_;
  std::map<std::string, StringMap> stored_;  // By the ConfigMap's name.
};

}  // namespace davit::kubernetes
