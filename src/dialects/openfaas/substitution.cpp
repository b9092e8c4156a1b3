#include "dialects/openfaas/substitution.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace davit::openfaas {
namespace {

constexpr std::size_t max_expression = 4096;
constexpr std::size_t max_nesting = 16;
// Each level of a replacement can multiply the length.
constexpr std::size_t max_value = std::size_t{1} << 20U;

/// The length of the `${...}` that `text` starts with, or 0 if it does not close on its line.
std::size_t expression_length(std::string_view text) {
  std::size_t depth = 0;
  for (std::size_t at = 0; at < std::min(text.size(), max_expression) && text[at] != '\n'; ++at) {
    if (text.substr(at, 2) == "${" && ++depth > max_nesting) break;
    if (text[at] == '}' && --depth == 0) return at + 1;
  }
  return 0;
}

std::unexpected<Error> too_long() {
  return fail(Fault::too_large, "this substitution gives over {}", format_bytes(max_value));
}

/// Offsets and patterns count bytes, as faas-cli's do.
Result<std::string> whole_characters(std::string part, std::string_view value) {
  if (!find_invalid_utf8(part) || find_invalid_utf8(value)) return part;
  return fail(Fault::invalid, "this substitution cuts a character in two");
}

Result<std::string> expand_all(std::string_view text, const StringMap& variables) {
  std::string result;
  for (auto at = text.find("${"); at != std::string_view::npos; at = text.find("${")) {
    const std::size_t length = expression_length(text.substr(at));
    if (length == 0) {
      return fail(Fault::invalid,
                  "this ${{ is never closed within its line, {} and {} levels; write $${{ for the "
                  "text itself",
                  format_bytes(max_expression), max_nesting);
    }
    TRY_LET(value, expand_variable(text.substr(at + 2, length - 3), variables));
    result.append(text.substr(0, at)).append(value);
    if (result.size() > max_value) return too_long();
    text.remove_prefix(at + length);
  }
  return result.append(text);
}

std::string strip_pattern(const std::string& value, const std::string& pattern, bool from_start,
                          bool longest) {
  for (std::size_t step = 0; step <= value.size(); ++step) {
    const std::size_t length = longest ? value.size() - step : step;
    const std::size_t kept = value.size() - length;
    if (::fnmatch(pattern.c_str(), value.substr(from_start ? 0 : kept, length).c_str(), 0) == 0) {
      return value.substr(from_start ? length : 0, kept);
    }
  }
  return value;
}

Result<std::string> replace(std::string value, std::string_view op, std::string_view argument) {
  const auto [from, to, has_replacement] = cut(argument, "/");
  if (op == "/#") return value.starts_with(from) ? value.replace(0, from.size(), to) : value;
  if (op == "/%") {
    return value.ends_with(from) ? value.replace(value.size() - from.size(), from.size(), to)
                                 : value;
  }
  std::string result;
  std::string_view rest = value;
  for (Halves halves = cut(rest, from); halves.found && !from.empty(); halves = cut(rest, from)) {
    result.append(halves.before).append(to);
    rest = halves.after;
    if (result.size() > max_value) return too_long();
    if (op == "/") break;
  }
  return result.append(rest);
}

std::optional<std::string> slice(const std::string& value, std::string_view argument) {
  const auto [first, second, has_length] = cut(argument, ":");
  const auto offset = parse_integer(trim(first));
  const auto length = has_length ? parse_integer(trim(second)) : std::ssize(value);
  if (!offset || !length || *length < 0) return std::nullopt;
  return value.substr(std::clamp<std::int64_t>(*offset < 0 ? std::ssize(value) + *offset : *offset,
                                               0, std::ssize(value)),
                      *length);
}

std::string change_case(std::string value, std::string_view op) {
  const auto changed = std::span(value).first(
      op.size() == 2 ? value.size() : std::min<std::size_t>(value.size(), 1));
  std::ranges::transform(changed, changed.begin(), op.front() == '^' ? to_upper : to_lower);
  return value;
}

/// Stands in for expressions while the YAML is parsed, with private-use characters and at the same
/// length, so that columns stay true.
class Masks {
 public:
  explicit Masks(const StringMap& variables) : variables_(variables) {}

  std::string apply(std::string_view text) {
    std::string masked;
    while (!text.empty()) {
      std::size_t length = 1;
      if (text.starts_with("$$") || text.starts_with("\\\\")) {
        masked += text.front();
        length = 2;
      } else if (text.starts_with("${") || text.starts_with(open)) {
        length = text.starts_with(open) ? open.size()
                                        : std::max<std::size_t>(expression_length(text), 2);
        const std::string index = std::to_string(originals_.size());
        originals_.emplace_back(text.substr(0, length));
        masked += fmt::format("{}{:0>{}};", open, index, std::max<std::size_t>(length, 3) - 2);
      } else {
        masked += text.front();
      }
      text.remove_prefix(length);
    }
    return masked;
  }

  void restore(Json& json, const Origin& origin, std::vector<SyntaxError>& errors) const {
    const auto child = [&](std::size_t index) -> const Origin& {
      return index < origin.children.size() ? origin.children[index] : origin;
    };
    if (json.is_string() && View(json).text().contains(open)) {
      const std::string text = unmask(View(json).text(), origin.at, errors);
      json = text.empty() ? Json() : Json(text);
    } else if (JsonArray* items = json.if_array()) {
      for (std::size_t i = 0; i < items->size(); ++i) restore((*items)[i], child(i), errors);
    } else if (JsonObject* members = json.if_object()) {
      JsonObject restored;
      for (auto& member : *members) {
        const Origin& place = child(&member - members->begin());
        restore(member.value(), place, errors);
        const std::string key = unmask(member.key(), place.key_at, errors);
        if (!restored.emplace(key, std::move(member.value())).second) {
          errors.push_back({place.key_at, fmt::format("the key {} is given twice", quote(key))});
        }
      }
      json = std::move(restored);
    }
  }

 private:
  static constexpr std::string_view open = "\uE000";

  std::string unmask(std::string_view text, Position at, std::vector<SyntaxError>& errors) const {
    std::string result;
    for (auto halves = cut(text, open); halves.found; halves = cut(text, open)) {
      const auto mask = cut(halves.after, ";");
      const auto index = static_cast<std::size_t>(parse_integer(mask.before).value_or(-1));
      if (index >= originals_.size()) break;
      const auto value = expand_all(originals_[index], variables_);
      if (!value) errors.push_back({at, value.error().message});
      result.append(halves.before).append(value.value_or(""));
      text = mask.after;
    }
    return result.append(text);
  }

  const StringMap& variables_;
  Strings originals_;
};

}  // namespace

Result<std::string> expand_variable(std::string_view expression, const StringMap& variables) {
  const auto unknown_form = [&] {
    return fail(Fault::invalid,
                "${{{}}} is not a known substitution; use ${{NAME}} or ${{NAME:-default}}, or "
                "write $${{ for the text itself",
                one_line(expression));
  };
  const bool measuring = expression.starts_with('#');
  std::string_view rest = expression.substr(measuring ? 1 : 0);
  const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, [](char c) {
                                return is_alphanumeric(c) || c == '_';
                              }));
  rest.remove_prefix(name.size());
  if (name.empty() || (measuring && !rest.empty())) return unknown_form();
  std::string value(lookup(variables, name));
  if (rest.empty()) return measuring ? std::to_string(value.size()) : value;

  static constexpr auto operators =
      std::to_array<std::string_view>({":-", ":=", ":+", ":?", "^^", ",,", "##", "%%", "//", "/#",
                                       "/%", "=", "^", ",", "#", "%", "/", ":"});
  const auto* found =
      std::ranges::find_if(operators, [&](auto op) { return rest.starts_with(op); });
  if (found == operators.end()) return unknown_form();
  const std::string_view op = *found;
  rest.remove_prefix(op.size());

  if (op == ":+") return expand_all(value.empty() ? "" : rest, variables);
  if (op == ":-" || op == ":=" || op == "=") {
    return value.empty() ? expand_all(rest, variables) : value;
  }
  TRY_LET(argument, expand_all(rest, variables));
  if (op == ":?") {
    if (!value.empty()) return value;
    return fail(Fault::invalid, "{} is not set{}{}", name, argument.empty() ? "" : ": ",
                one_line(argument));
  }
  if (op.front() == '/') return replace(std::move(value), op, argument);
  if (op.front() == '#' || op.front() == '%') {
    return whole_characters(strip_pattern(value, argument, op.front() == '#', op.size() == 2),
                            value);
  }
  if (op != ":" && argument.empty()) return change_case(std::move(value), op);
  if (auto part = op == ":" ? slice(value, argument) : std::nullopt) {
    return whole_characters(std::move(*part), value);
  }
  return unknown_form();
}

YamlFile load_yaml_with_variables(std::string_view text, const StringMap& variables) {
  Masks masks(variables);
  YamlFile file = load_yaml(masks.apply(text));
  for (Document& document : file.documents) {
    masks.restore(document.json, document.origin, file.errors);
  }
  return file;
}

}  // namespace davit::openfaas
