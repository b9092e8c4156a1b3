#include "workload/constraint.hpp"

#include <algorithm>

#include "base/names.hpp"

namespace davit {
namespace {

using Test = Constraint::Test;

std::unexpected<Error> refuse(std::string_view why) {
  return fail(Fault::invalid,
              "{}; the accepted forms are k=v, k==v, k!=v, k in (a,b), k notin (a,b), k and !k",
              why);
}

/// Rewrites the names that Docker Swarm used.
void translate_swarm(Constraint& constraint) {
  static const StringMap keys = {{"node.hostname", "kubernetes.io/hostname"},
                                 {"node.platform.os", "kubernetes.io/os"},
                                 {"node.platform.arch", "kubernetes.io/arch"}};
  static const StringMap architectures = {{"x86_64", "amd64"},
                                          {"aarch64", "arm64"},
                                          {"armv6l", "arm"},
                                          {"armv7l", "arm"},
                                          {"armhf", "arm"}};
  for (std::string& value : constraint.values) {
    if (constraint.key == "node.platform.os") value = lowercase(value);
    if (constraint.key == "node.platform.arch" && architectures.contains(value)) {
      value = architectures.at(value);
    }
  }
  if (keys.contains(constraint.key)) {
    constraint.key = keys.at(constraint.key);
  } else if (constraint.key.starts_with("node.labels.")) {
    constraint.key.erase(0, std::string_view("node.labels.").size());
  }
}

bool is_swarm_only(std::string_view key) {
  return key == "node.role" || key == "node.id" || key.starts_with("engine.labels.") ||
         (key.starts_with("node.platform.") && !key.contains('/'));
}

bool strip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text = trim(text.substr(prefix.size()));
  return true;
}

/// Reads what follows the key.
bool parse_test(std::string_view rest, Constraint& constraint) {
  if (rest.empty()) return true;
  const bool unequal = strip(rest, "!=");
  if (unequal || strip(rest, "==") || strip(rest, "=")) {
    constraint.test = unequal ? Test::not_in : Test::equals;
    constraint.values = {std::string(rest)};
    return true;
  }
  const bool excluded = strip(rest, "notin");
  if (!(excluded || strip(rest, "in")) || !strip(rest, "(") || !rest.ends_with(')')) return false;
  rest.remove_suffix(1);
  constraint.test = excluded ? Test::not_in : Test::in;
  constraint.values = split(rest, ',');
  return std::ssize(constraint.values) == 1 + std::ranges::count(rest, ',');
}

std::string quote_all(std::span<const Constraint> constraints) {
  Strings texts;
  for (const Constraint& constraint : constraints) texts.push_back(quote(constraint.text));
  return join(texts, " and ");
}

bool meets_all(std::span<const Constraint> constraints, const StringMap& labels) {
  return std::ranges::all_of(constraints,
                             [&](const Constraint& each) { return each.met_by(labels); });
}

/// Tries each value that could matter: none, one that no rule names, and those that are asked for.
bool satisfiable(std::span<const Constraint> on_one_key) {
  const std::string& key = on_one_key.front().key;
  if (meets_all(on_one_key, {}) || meets_all(on_one_key, {{key, "?"}})) return true;
  const auto asking = std::ranges::find_if(on_one_key, [](const Constraint& each) {
    return each.test == Test::equals || each.test == Test::in;
  });
  return asking != on_one_key.end() &&
         std::ranges::any_of(asking->values, [&](const std::string& value) {
           return meets_all(on_one_key, {{key, value}});
         });
}

}  // namespace

bool Constraint::met_by(const StringMap& node_labels) const {
  const auto label = node_labels.find(key);
  if (label == node_labels.end()) return test == Test::absent || test == Test::not_in;
  if (test == Test::exists || test == Test::absent) return test == Test::exists;
  return (std::ranges::find(values, label->second) != values.end()) != (test == Test::not_in);
}

Result<Constraint> parse_constraint(std::string_view text) {
  Constraint constraint{.text = std::string(trim(text))};
  std::string_view rest = constraint.text;
  const bool negated = strip(rest, "!");
  constraint.key = rest.substr(0, rest.find_first_of(" \t=!("));
  rest = trim(rest.substr(constraint.key.size()));
  if (negated) constraint.test = Test::absent;
  if ((negated && !rest.empty()) || !parse_test(rest, constraint)) {
    return refuse(quote(text) + " is not a constraint");
  }
  const bool is_node_label = constraint.key.starts_with("node.labels.");
  translate_swarm(constraint);
  if (!is_node_label && is_swarm_only(constraint.key)) {
    return refuse(
        fmt::format("{}: Kubernetes has no label for Swarm's {}", quote(text), constraint.key));
  }
  if (!is_label_key(constraint.key)) {
    return refuse(fmt::format("{}: {} is not a label key", quote(text), quote(constraint.key)));
  }
  for (const std::string& value : constraint.values) {
    if (!is_label_value(value)) {
      return refuse(fmt::format("{}: {} is not a label value", quote(text), quote(value)));
    }
  }
  return constraint;
}

Result<> check_consistent(std::span<const Constraint> constraints) {
  std::map<std::string_view, std::vector<Constraint>> by_key;
  for (const Constraint& constraint : constraints) by_key[constraint.key].push_back(constraint);
  for (const auto& [key, group] : by_key) {
    if (!satisfiable(group)) return refuse(quote_all(group) + " contradict each other");
  }
  return {};
}

std::string explain_unmet(std::span<const Constraint> constraints,
                          std::span<const StringMap> nodes) {
  const auto some_node_meets = [&](std::span<const Constraint> rules) {
    return std::ranges::any_of(nodes,
                               [&](const StringMap& labels) { return meets_all(rules, labels); });
  };
  if (constraints.empty() || some_node_meets(constraints)) return {};
  for (const Constraint& constraint : constraints) {
    if (!some_node_meets({&constraint, 1})) {
      return "no node meets the constraint " + quote(constraint.text);
    }
  }
  return fmt::format("no node meets the constraints {} together", quote_all(constraints));
}

}  // namespace davit
