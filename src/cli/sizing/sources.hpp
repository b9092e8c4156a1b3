#pragma once

#include "cli/command.hpp"
#include "usage/prometheus.hpp"
#include "usage/reader.hpp"

// The flags that `serve` and `rightsize` share.
namespace davit::cli {

struct KubeletOptions {
  Path authority;
  bool insecure = false;

  Flags flags();
  Result<usage::KubeletTrust> trust() const;
};

struct PrometheusOptions {
  std::string url;
  Path token_file;
  Path authority;
  Strings labels;

  Flags flags();
  /// Fails for flags that cannot be meant.
  Result<> check() const;
  /// Nothing without a URL.
  Result<std::optional<usage::PrometheusAccess>> access() const;
};

}  // namespace davit::cli
