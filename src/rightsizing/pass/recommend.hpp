#pragma once

#include "rightsizing/pass/sizing.hpp"

namespace davit::rightsizing {

struct Recommended {
  Recommendation figures;
  PerResource<bool> kept;
  Confidence confidence = Confidence::low;
};

/// A VPA's advice within its resource policy, by the containers' names. Figures that have hardly
/// moved stay as its status has them, so that a quiet cluster sees no writes.
std::vector<Recommended> recommend(const Vpa& vpa, const Members& members,
                                   const Histories& histories, Question question);

/// Puts back the figures of the VPA's status, where it has any for this spec.
void keep_published(const Vpa& vpa, std::vector<Recommended>& advice);

}  // namespace davit::rightsizing
