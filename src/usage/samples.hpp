#pragma once

#include <vector>

#include "base/json.hpp"
#include "usage/usage.hpp"

// The two forms in which a cluster tells of its containers' usage.
namespace davit::usage {

struct Container {
  Key pod;
  std::string name;
  auto operator<=>(const Container&) const = default;
};

using ContainerUsages = std::map<Container, Usage>;

/// Reads one PodMetrics object of the metrics API.
void read_pod_metrics(View metrics, ContainerUsages& into);

struct Counters {
  std::optional<Timestamp> cpu_at;
  double cpu_seconds = 0;
  double memory_bytes = 0;
};

/// Reads a kubelet's /metrics/resource page.
std::map<Container, Counters> read_kubelet_page(std::string_view page);

Usages by_pod(const ContainerUsages& containers);

}  // namespace davit::usage
