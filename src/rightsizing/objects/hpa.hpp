#pragma once

#include "rightsizing/objects/pod.hpp"

namespace davit::rightsizing {

/// A HorizontalPodAutoscaler. One that aims at a share of the request holds use at that share, so
/// sizing from use would change the request in every round, for ever.
struct Hpa {
  struct Aim {
    Resource resource;
    std::string container;  // Empty for the whole pod.
    double share;
  };

  std::string name;
  Reference target;
  std::vector<Aim> aims;
  bool at_minimum = false;

  /// The share of its request at which a container's use is held, if it is.
  std::optional<double> share_for(Resource resource, std::string_view container) const;
};

Hpa read_hpa(View hpa);

}  // namespace davit::rightsizing
