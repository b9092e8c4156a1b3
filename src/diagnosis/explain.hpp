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

/// Why its pods wait, why they restarted, and why there are so many.
std::vector<Answer> explain(View subject, const Snapshot& snapshot);
/// The same, for all that NAME or KIND/NAME may mean.
Result<std::vector<Answer>> explain(std::string_view name, const Snapshot& snapshot);

JsonArray to_json(const std::vector<Answer>& answers);

}  // namespace davit::diagnosis
