#include "usage/samples.hpp"

#include "base/quantity.hpp"
#include "kube/object.hpp"

namespace davit::usage {
namespace {

/// The names of containers, pods and namespaces never need escaping.
std::string label_value(std::string_view labels, std::string_view name) {
  for (const std::string& label : split(labels, ',')) {
    const auto [key, rest, found] = cut(label, "=\"");
    if (key == name) return std::string(cut(rest, "\"").before);
  }
  return {};
}

}  // namespace

void read_pod_metrics(View metrics, ContainerUsages& into) {
  for (const View container : metrics["containers"].items()) {
    const auto cores = parse_quantity(container["usage"]["cpu"].text());
    const auto bytes = parse_quantity(container["usage"]["memory"].text());
    if (cores && bytes) {
      into[{kube::key_of(metrics), container["name"].string()}] = {1000 * *cores, *bytes};
    }
  }
}

std::map<Container, Counters> read_kubelet_page(std::string_view page) {
  std::map<Container, Counters> containers;
  for (const std::string& line : split(page, '\n')) {
    const Halves series = cut(line, "{");
    const bool is_cpu = series.before == "container_cpu_usage_seconds_total";
    if (!is_cpu && series.before != "container_memory_working_set_bytes") continue;
    const auto [labels, sample, closed] = cut(series.after, "} ");
    const auto value = parse_number(cut(sample, " ").before);
    const auto milliseconds = parse_integer(cut(sample, " ").after);
    if (!value || !milliseconds) continue;

    Counters& counters = containers[{{label_value(labels, "namespace"), label_value(labels, "pod")},
                                     label_value(labels, "container")}];
    if (is_cpu) {
      counters.cpu_at = Timestamp(std::chrono::milliseconds(*milliseconds));
      counters.cpu_seconds = *value;
    } else {
      counters.memory_bytes = *value;
    }
  }
  return containers;
}

Usages by_pod(const ContainerUsages& containers) {
  Usages pods;
  for (const auto& [container, usage] : containers) pods[container.pod] += usage;
  return pods;
}

}  // namespace davit::usage
