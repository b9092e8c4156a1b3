#include "diagnosis/answer.hpp"

namespace davit::diagnosis {

void add_once(std::vector<Answer>& answers, Answer answer) {
  if (std::ranges::count(answers, answer) == 0) answers.push_back(std::move(answer));
}

JsonArray to_json(const std::vector<Answer>& answers) {
  JsonArray json;
  for (const Answer& answer : answers) {
    json.emplace_back(JsonObject{{"subject", answer.subject},
                                 {"topic", answer.topic},
                                 {"sentence", answer.sentence},
                                 {"details", davit::to_json(answer.details)}});
  }
  return json;
}

}  // namespace davit::diagnosis
