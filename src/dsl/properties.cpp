#include "dsl/properties.hpp"

#include "base/json.hpp"

namespace davit::dsl {
namespace {

constexpr std::size_t max_depth = 32;
constexpr std::size_t max_work = std::size_t{8} << 20U;
constexpr std::string_view blanks = " \t\f";

void skip(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

/// A run of \uXXXX, which is JSON's escape too. Empty if there is none.
std::string take_unicode(std::string_view& text) {
  std::size_t length = 0;
  while (text.substr(length).starts_with("\\u") && length + 6 <= text.size()) length += 6;
  const auto decoded = parse_json(fmt::format("\"{}\"", text.substr(0, length)));
  if (!decoded) return {};
  text.remove_prefix(length);
  return View(*decoded).string();
}

/// Reads up to the end of the line or one of `ends`, undoing escapes and joining continued lines.
std::string take_until(std::string_view& text, std::string_view ends) {
  std::string out;
  while (!text.empty() && text[0] != '\n' && text[0] != '\r' && !ends.contains(text[0])) {
    if (text[0] != '\\') {
      out += text[0];
      text.remove_prefix(1);
    } else if (const std::string unicode = take_unicode(text); !unicode.empty()) {
      out += unicode;
    } else if (text.size() == 1 || text[1] == '\n' || text[1] == '\r') {
      text.remove_prefix(text.starts_with("\\\r\n") ? 3 : std::min<std::size_t>(2, text.size()));
      skip(text, blanks);
    } else {
      const auto control = std::string_view("tnrf").find(text[1]);
      out += control == std::string_view::npos ? text[1] : "\t\n\r\f"[control];
      text.remove_prefix(2);
    }
  }
  return out;
}

/// The length of the placeholder that `text` starts with.
std::optional<std::size_t> placeholder_length(std::string_view text) {
  int open = 0;
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    const std::string_view pair = text.substr(at, 2);
    if (pair != "{{" && pair != "}}") continue;
    open += pair == "{{" ? 1 : -1;
    if (++at; open == 0) return at + 1;
  }
  return std::nullopt;
}

class Resolver {
 public:
  Resolver(const Properties& properties, const StringMap& parameters)
      : properties_(properties), parameters_(parameters) {}

  Result<std::string> resolve(std::string_view text) {
    std::string out;
    for (std::size_t start = 0; (start = text.find("{{")) != std::string_view::npos;) {
      const bool escaped = text.substr(0, start).ends_with('\\');
      out += text.substr(0, start - (escaped ? 1 : 0));
      text.remove_prefix(start);
      const auto length = escaped ? 2 : placeholder_length(text);
      if (!length) return fail(Fault::invalid, "{} has no }}}}", quote(text));
      const std::string_view placeholder = text.substr(0, *length);
      TRY_LET(value, escaped ? std::string(placeholder) : expand(placeholder));
      out += value;
      text.remove_prefix(placeholder.size());
      if (properties_.work += value.size() + 16; properties_.work > max_work) {
        return fail(Fault::invalid, "its placeholders grow to over {}", format_bytes(max_work));
      }
    }
    return out += text;
  }

 private:
  Result<std::string> expand(std::string_view placeholder) {
    if (properties_.work > max_work) return "";  // Whoever asked is about to fail.
    if (open_.size() >= max_depth) {
      return fail(Fault::invalid, "the placeholder {} leads back to itself", quote(placeholder));
    }
    open_.emplace_back(placeholder);
    auto value = value_of(placeholder);
    open_.pop_back();
    return value;
  }

  Result<std::string> value_of(std::string_view placeholder) {
    TRY_LET(inner, resolve(placeholder.substr(2, placeholder.size() - 4)));
    std::string_view key = inner;
    const bool optional = key.starts_with('?');
    const bool negated = key.starts_with('!');
    if (optional || negated) key.remove_prefix(1);

    const auto [function, argument, has_function] = cut(key, ":");
    if (has_function && is_one_of(function, {"aws", "azure", "gcp", "hashicorp", "ibm", "bean",
                                             "service", "service.host", "service.port"})) {
      return fail(Fault::unsupported, "the placeholder function {}", quote(function));
    }
    const bool calls = has_function && is_one_of(function, {"env", "sys", "secret", "configmap"});
    const auto [name, fallback, has_fallback] = cut(calls ? argument : key, ":");
    const auto found = calls ? call(function, name) : find(name);
    if (!found && !has_fallback) {
      if (optional || !properties_.complete) return std::string(placeholder);
      return fail(Fault::invalid, "the placeholder {} has no value", quote(placeholder));
    }
    // What comes from a file or a variable is text, even if it has braces.
    TRY_LET(value, found && calls ? std::string(*found) : resolve(found.value_or(fallback)));
    if (negated && parse_flag(value)) return *parse_flag(value) ? "false" : "true";
    return std::move(value);
  }

  std::optional<std::string_view> find(std::string_view key) const {
    // A Kamelet may be given `message: "{{message}}"`, which means the property.
    const bool inside_itself = std::ranges::count(open_, open_.back()) > 1;
    if (parameters_.contains(key) && !inside_itself) return lookup(parameters_, key);
    return properties_.find(key);
  }

  std::optional<std::string_view> call(std::string_view function, std::string_view name) const {
    if (function == "sys") return properties_.find(name);
    if (function == "env") return properties_.variable(name);
    const auto found = properties_.values.find(fmt::format("{}:{}", function, name));
    if (found == properties_.values.end()) return std::nullopt;
    return found->second;
  }

  const Properties& properties_;
  const StringMap& parameters_;
  Strings open_;
};

}  // namespace

std::vector<std::pair<std::string, std::string>> parse_properties(std::string_view text) {
  std::vector<std::pair<std::string, std::string>> entries;
  for (skip(text, " \t\f\r\n"); !text.empty(); skip(text, " \t\f\r\n")) {
    if (text[0] == '#' || text[0] == '!') {
      text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
      continue;
    }
    std::string key = take_until(text, "=: \t\f");
    skip(text, blanks);
    if (text.starts_with('=') || text.starts_with(':')) text.remove_prefix(1);
    skip(text, blanks);
    entries.emplace_back(std::move(key), take_until(text, ""));
  }
  return entries;
}

std::string property_line(std::string_view key, std::string_view value) {
  std::string line;
  const auto append = [&](std::string_view text, std::string_view special) {
    for (const char c : text) {
      const auto control = std::string_view("\t\n\r\f").find(c);
      if (control != std::string_view::npos || special.contains(c)) line += '\\';
      line += control != std::string_view::npos ? "tnrf"[control] : c;
    }
  };
  append(key, "\\=: #!");
  line += value.starts_with(' ') ? "=\\" : "=";
  append(value, "\\");
  return line + '\n';
}

std::optional<std::string_view> Properties::variable(std::string_view name) const {
  std::string spelled = uppercase(name);
  std::ranges::replace_if(spelled, [](char c) { return c == '.' || c == '-'; }, '_');
  if (environment.contains(spelled)) return lookup(environment, spelled);
  if (environment.contains(name)) return lookup(environment, name);
  return std::nullopt;
}

std::optional<std::string_view> Properties::find(std::string_view key) const {
  if (const auto overridden = variable(key)) return overridden;
  return values.contains(key) ? std::optional(lookup(values, key)) : std::nullopt;
}

Result<std::string> Properties::resolve(std::string_view text, const StringMap& parameters) const {
  if (complete) work = 0;
  return Resolver(*this, parameters).resolve(text);
}

std::string replace_placeholders(std::string_view text, std::string_view replacement) {
  std::string out;
  for (std::size_t start = 0; (start = text.find("{{")) != std::string_view::npos;) {
    const auto length = placeholder_length(text.substr(start));
    if (!length) break;
    out.append(text.substr(0, start)).append(replacement);
    text.remove_prefix(start + *length);
  }
  return out += text;
}

}  // namespace davit::dsl
