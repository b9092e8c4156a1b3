#pragma once

#include "rightsizing/pass/census.hpp"

namespace davit::rightsizing {

/// Advice for a container as it is deployed, which takes its HPA into account.
struct Sizing {
  Advice advice;
  PerResource<bool> kept;  // The advice is the present request, for the HPA's sake.
  Confidence confidence = Confidence::low;
};

Sizing size(const Specimen& specimen, const History& history, Question question);

}  // namespace davit::rightsizing
