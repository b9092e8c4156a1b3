#pragma once

#include "kube/history.hpp"

namespace davit::kubernetes {

/// A map kept in the cluster. Only the parts that have changed since `load` or the last `save` are
/// written.
class History {
 public:
  History(kube::Api& api, std::string ns, std::string topic)
      : parts_{api, std::move(ns), std::move(topic)} {}

  Task<Result<StringMap>> load();
  Task<Result<>> save(StringMap entries);

 private:
  kube::HistoryParts parts_;
  std::map<std::string, StringMap> stored_;  // By the ConfigMap's name.
};

}  // namespace davit::kubernetes
