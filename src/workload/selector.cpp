#include "workload/selector.hpp"

#include "workload/constraint.hpp"

namespace davit {
namespace {

std::vector<Constraint> rules_of(View selector) {
  std::vector<Constraint> rules;
  for (const auto& [key, value] : selector["matchLabels"].string_map()) {
    rules.push_back({.key = key, .test = Constraint::Test::equals, .values = {value}});
  }
  for (const View rule : selector["matchExpressions"].items()) {
    const auto index =
        std::ranges::find(selector_operators, rule["operator"].text()) - selector_operators.begin();
    const auto test =
        static_cast<Constraint::Test>(std::min(index, std::ssize(selector_operators) - 1));
    rules.push_back(
        {.key = rule["key"].string(), .test = test, .values = rule["values"].strings()});
  }
  return rules;
}

}  // namespace

bool selects_only(View selector, const StringMap& labels) {
  const auto rules = rules_of(selector);
  return std::ranges::all_of(labels, [&](const auto& label) {
    return std::ranges::any_of(rules, [&](const Constraint& rule) {
      return rule.key == label.first && rule.test == Constraint::Test::equals &&
             rule.values == Strings{label.second};
    });
  });
}

JsonObject to_expression(const Constraint& constraint) {
  JsonObject expression{{"key", constraint.key},
                        {"operator", selector_operators.at(std::to_underlying(constraint.test))}};
  set_unless_empty(expression, "values", to_json(constraint.values));
  return expression;
}

bool selects(View selector, const StringMap& labels) {
  return std::ranges::all_of(rules_of(selector),
                             [&](const Constraint& rule) { return rule.met_by(labels); });
}

}  // namespace davit
