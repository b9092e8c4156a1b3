#pragma once

#include "diagnosis/changes.hpp"
#include "diagnosis/snapshot.hpp"

namespace davit::diagnosis {

/// One answer: `topic` is Status, Pending, Failing, Restarted, Size or Advice.
struct Answer {
  std::string subject;
  std::string topic;
  std::string sentence;
  Strings details;
  bool is_rollout = false;
};

/// The sentence whose details tell of placement rules, and of nothing else.
constexpr std::string_view no_node = "no node can take a pod";

struct Restart {
  std::string subject;
  std::string time;
  std::string cause;  // Empty where it is no longer known.
  std::vector<Change> changes;
};

Answer answer_for(const Restart& restart);

/// Why its pods wait, why they restarted, and why there are so many.
std::vector<Answer> explain(View subject, const Snapshot& snapshot);
/// The same, for all that NAME or KIND/NAME may mean.
Result<std::vector<Answer>> explain(std::string_view name, const Snapshot& snapshot);

JsonArray to_json(const std::vector<Answer>& answers);

}  // namespace davit::diagnosis
