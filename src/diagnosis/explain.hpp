#pragma once

#include "diagnosis/snapshot.hpp"

namespace davit::diagnosis {

/// One answer: `topic` is Status, Pending, Failing, Restarted, Size or Advice.
struct Answer {
  std::string subject;
  std::string topic;
  std::string sentence;
  Strings details;
};

/// The objects that NAME or KIND/NAME may mean, but for those that another of them owns.
std::vector<View> subjects_named(std::string_view name, const Snapshot& snapshot);

/// Why its pods wait, why they restarted, and why there are so many.
std::vector<Answer> explain(View subject, const Snapshot& snapshot);

}  // namespace davit::diagnosis
