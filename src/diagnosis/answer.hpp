#pragma once

#include "base/json.hpp"

namespace davit::diagnosis {

/// One answer: `topic` is Status, Pending, Failing, Restarted, Size or Advice.
struct Answer {
  std::string subject;
  std::string topic;
  std::string sentence;
  Strings details;
  bool is_rollout = false;
  bool is_obstacle = false;  // It keeps a pod from starting, and waiting will not help.

  bool operator==(const Answer&) const = default;
};

/// The sentence whose details tell of placement rules, and of nothing else.
constexpr std::string_view no_node = "no node can take a pod";

/// Many pods have the same trouble.
void add_once(std::vector<Answer>& answers, Answer answer);

JsonArray to_json(const std::vector<Answer>& answers);

}  // namespace davit::diagnosis
