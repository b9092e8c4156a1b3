// Simple's comparisons, with the conversions that Camel makes for them.

#include "routes/evaluator.hpp"

namespace davit::routes {
namespace {

using dsl::Operator;

std::optional<std::int64_t> whole_number(const Value& value) {
  if (value.json.is_int64()) return value.json.get_int64();
  return value.json.is_string() ? parse_integer(value.json.get_string()) : std::nullopt;
}

std::optional<double> number(const Value& value) {
  if (value.json.is_number()) return View(value.json).number();
  const std::string_view text = View(value.json).text();
  return text.find_first_not_of("-.0123456789") == std::string_view::npos ? parse_number(text)
                                                                          : std::nullopt;
}

std::partial_ordering order(const Value& left, const Value& right) {
  if (left.is_null() || right.is_null()) {
    return left.is_null() == right.is_null() ? std::partial_ordering::equivalent
                                             : std::partial_ordering::unordered;
  }
  if (const auto a = whole_number(left), b = whole_number(right); a && b) return *a <=> *b;
  if (const auto a = number(left), b = number(right); a && b) return *a <=> *b;
  return left.text() <=> right.text();
}

bool has(const Value& whole, const Value& part, bool any_case) {
  if (!whole.json.is_array()) {
    return any_case ? lowercase(whole.text()).contains(lowercase(part.text()))
                    : whole.text().contains(part.text());
  }
  return std::ranges::any_of(whole.json.get_array(), [&](const Json& item) {
    return any_case ? equals_ignoring_case(Value(item).text(), part.text())
                    : loosely_equal(item, part);
  });
}

Outcome<bool> is_in_range(const Value& value, const std::string& range) {
  const auto [from, to, found] = cut(range, "..");
  if (!parse_integer(from) || !parse_integer(to)) {
    return raise(thrown::illegal_argument, "{} is not a range such as '1..5'", quote(range));
  }
  return std::is_gteq(order(value, from)) && std::is_lteq(order(value, to));
}

/// As in Camel, a comma inside parentheses splits nothing, and one empty part at each end is
/// dropped.
std::vector<Value> split_text(std::string_view text, std::string_view delimiter) {
  const bool nests = delimiter == "," && text.contains('(') && text.contains(')');
  std::vector<Value> parts;
  std::size_t start = text.starts_with(delimiter) ? delimiter.size() : 0;
  int depth = 0;
  for (std::size_t at = start; at < text.size();) {
    if (nests) depth += static_cast<int>(text[at] == '(') - static_cast<int>(text[at] == ')');
    if (depth > 0 || !text.substr(at).starts_with(delimiter)) {
      ++at;
      continue;
    }
    parts.emplace_back(text.substr(start, at - start));
    start = at += delimiter.size();
  }
  if (start < text.size()) parts.emplace_back(text.substr(start));
  return parts;
}

}  // namespace

bool loosely_equal(const Value& left, const Value& right) {
  if (left.is_null() || right.is_null()) return left.is_null() == right.is_null();
  if (left.json.is_bool() != right.json.is_bool()) {
    return equals_ignoring_case(left.text(), "true") == equals_ignoring_case(right.text(), "true");
  }
  if (const auto a = whole_number(left), b = whole_number(right); a && b) return *a == *b;
  if (left.json.is_number() || right.json.is_number()) return number(left) == number(right);
  return left.text() == right.text();
}

std::vector<Value> parts_of(Value whole, std::optional<std::string_view> delimiter) {
  using Form = Value::Form;
  std::vector<Value> parts;
  const bool of_nodes = whole.form == Form::node || whole.form == Form::nodes;
  if (whole.json.is_array()) {
    for (Json& item : whole.json.get_array()) {
      parts.emplace_back(std::move(item), of_nodes ? Form::node : Form::plain);
    }
  } else if (whole.json.is_object() && whole.form != Form::entry) {
    for (const auto& [key, member] : whole.json.get_object()) {
      JsonObject entry;
      entry[key] = member;
      parts.push_back(of_nodes ? Value(member, Form::node) : Value(Json(entry), Form::entry));
    }
  } else if (whole.is_text() && delimiter && !delimiter->empty()) {
    return split_text(whole.json.get_string(), *delimiter);
  } else if (!whole.is_null()) {
    parts.push_back(std::move(whole));
  }
  return parts;
}

Outcome<bool> Evaluator::compare(Operator operation, const Value& left, const Value& right) {
  const bool both_exist = !left.is_null() && !right.is_null();
  switch (operation) {
    case Operator::equal_ignoring_case:
      return both_exist ? equals_ignoring_case(left.text(), right.text())
                        : loosely_equal(left, right);
    case Operator::less: return std::is_lt(order(left, right));
    case Operator::greater: return std::is_gt(order(left, right));
    case Operator::at_most: return std::is_lteq(order(left, right));
    case Operator::at_least: return std::is_gteq(order(left, right));
    case Operator::contains: return both_exist && has(left, right, false);
    case Operator::contains_ignoring_case: return both_exist && has(left, right, true);
    case Operator::starts_with: return both_exist && left.text().starts_with(right.text());
    case Operator::ends_with: return both_exist && left.text().ends_with(right.text());
    case Operator::in_range: return is_in_range(left, right.text());
    case Operator::among:
      return std::ranges::any_of(parts_of(right, ","), std::bind_front(loosely_equal, left));
    case Operator::matches: {
      TRY_LET(expression, pattern(right.text()));
      return both_exist ? or_raise(thrown::runtime, expression.matches(left.text())) : false;
    }
    default: return loosely_equal(left, right);
  }
}

}  // namespace davit::routes
