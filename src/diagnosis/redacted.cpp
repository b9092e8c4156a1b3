#include "diagnosis/redacted.hpp"

namespace davit::diagnosis {

Summary redacted(Summary summary) {
  summary.message = summary.state == State::failing ? "Only an admin can see the cause." : "";
  return summary;
}

Portrait redacted(Portrait portrait) {
  portrait.summary = redacted(std::move(portrait.summary));
  std::erase_if(portrait.answers, [](const Answer& answer) {
    return !is_one_of(answer.topic, {"Size", "Advice"}) && answer.sentence != no_node;
  });
  for (Restart& restart : portrait.restarts) {
    for (Change& change : restart.changes) change = {.path = change.path};
  }
  return portrait;
}

}  // namespace davit::diagnosis
