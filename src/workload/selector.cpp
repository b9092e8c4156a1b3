#include "workload/selector.hpp"

#include "workload/constraint.hpp"

namespace davit {
namespace {

std::vector<Constraint> rules_of(View selector) {
  std::vector<Constraint> rules;
  for (const auto& [key, value] : selector["matchLabels"].string_map()) {
    rules.push_back({.key = key, .test = Constraint::Test::equals, .values = {value}});
  }
  for (const View expression : selector["matchExpressions"].items()) {
    if (auto rule = constraint_of(expression)) rules.push_back(std::move(*rule));
  }
  return rules;
}

}  // namespace

std::optional<Constraint> constraint_of(View expression) {
  using enum Constraint::Test;
  const std::string key = expression["key"].string();
  const Strings values = expression["values"].strings();
  const std::string_view name = expression["operator"].text();
  if (name == "In")
    return Constraint{fmt::format("{} in ({})", key, join(values, ",")), key, in, values};
  if (name == "NotIn")
    return Constraint{fmt::format("{} notin ({})", key, join(values, ",")), key, not_in, values};
  if (name == "Exists") return Constraint{key, key, exists};
  if (name == "DoesNotExist") return Constraint{'!' + key, key, absent};
  return std::nullopt;
}

bool selects_only(View selector, const StringMap& labels) {
  const auto rules = rules_of(selector);
  return std::ranges::all_of(labels, [&](const auto& label) {
    return std::ranges::any_of(rules, [&](const Constraint& rule) {
      return rule.key == label.first &&
             (rule.test == Constraint::Test::equals || rule.test == Constraint::Test::in) &&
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
