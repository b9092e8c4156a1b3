#include "rightsizing/objects/hpa.hpp"

#include "kube/object.hpp"

namespace davit::rightsizing {

std::optional<double> Hpa::share_for(Resource resource, std::string_view container) const {
  std::optional<double> lowest;
  for (const Aim& aim : aims) {
    if (aim.resource != resource || (!aim.container.empty() && aim.container != container))
      continue;
    lowest = std::min(aim.share, lowest.value_or(aim.share));
  }
  return lowest;
}

Hpa read_hpa(View hpa) {
  const View spec = hpa["spec"];
  const int replicas = hpa["status"]["currentReplicas"].count();
  Hpa read{.name = kube::key_of(hpa).name,
           .target = read_reference(spec["scaleTargetRef"]),
           .at_minimum = replicas > 0 && replicas <= spec["minReplicas"].count(1)};
  for (const View metric : spec["metrics"].items()) {
    const View source =
        metric[metric["type"].text() == "Resource" ? "resource" : "containerResource"];
    const double percent = source["target"]["averageUtilization"].number();
    for (const Resource resource : resources) {
      if (source["name"].text() == name_of(resource) && percent > 0) {
        read.aims.push_back({resource, source["container"].string(), percent / 100});
      }
    }
  }
  return read;
}

}  // namespace davit::rightsizing
