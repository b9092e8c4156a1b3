#pragma once

#include "diagnosis/snapshot.hpp"

namespace davit::diagnosis {

/// Traces the rules of a set's pods back to what the user wrote.
class Origins {
 public:
  Origins(View set, const Snapshot& snapshot);

  bool has_profile(std::string_view name) const {
    return std::ranges::count(profiles_, name, &Profile::name) > 0;
  }
  /// Such as `the rule "gpu=true" of the Profile gpu`.
  std::string name(const Constraint& rule) const;

 private:
  std::vector<Constraint> constraints_;
  std::vector<const Profile*> profiles_;
};

}  // namespace davit::diagnosis
