#pragma once

#include "rightsizing/pass/resize.hpp"

namespace davit::rightsizing {

/// All that a pass has found out about one VPA.
struct Findings {
  std::string error;
  std::string warning;
  std::string no_pods;        // Why there are none.
  std::string usage_trouble;  // Why use cannot be read.
  bool fetching_history = false;
  std::vector<Recommended> advice;
  std::vector<Obstacle> obstacles;
};

/// The status that tells of `findings`, or nothing if the VPA has it already.
std::optional<VpaStatus> changed_status(const Vpa& vpa, const Findings& findings, Timestamp now);

}  // namespace davit::rightsizing
