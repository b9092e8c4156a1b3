#pragma once

#include "kube/api.hpp"

namespace davit::diagnosis {

/// How `davit serve` is started in a cluster.
struct Installation {
  std::string account;
  Strings arguments;

  /// The value of `--name=value`.
  std::string flag(std::string_view name, std::string_view otherwise = {}) const;
};

/// Nothing if the chart is not installed there, or may not be seen.
Task<Result<std::optional<Installation>>> find_installation(kube::Api& api,
                                                            std::string system_namespace);

}  // namespace davit::diagnosis
