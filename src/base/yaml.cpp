#include "base/yaml.hpp"

#include <yaml.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>

namespace davit {
namespace {

template <class T>
using Parsed = std::expected<T, SyntaxError>;

std::string_view text_of(const yaml_char_t* text, std::size_t length) {
  return {reinterpret_cast<const char*>(text), length};
}

std::string_view text_of(const yaml_char_t* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

std::optional<std::int64_t> yaml_integer(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  int base = text.size() > 1 && text.starts_with('0') ? 8 : 10;
  if (text.starts_with("0x") || text.starts_with("0o")) {
    base = text[1] == 'x' ? 16 : 8;
    text.remove_prefix(2);
  }
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end() || text.starts_with('-')) return std::nullopt;
  return negative ? -value : value;
}

/// The mark's index counts characters, not bytes, so the place is found by its line.
bool is_indented_by_tab(std::string_view text, const yaml_mark_t& mark) {
  for (std::size_t line = 0; line < mark.line; ++line) text = cut(text, "\n").after;
  return text.find_first_not_of(' ') == mark.column && text.substr(mark.column).starts_with('\t');
}

/// Builds the documents of one stretch of text from libyaml's events.
class Loader {
 public:
  Loader(std::string_view text, int first_line, std::size_t& alias_bytes)
      : text_(text), first_line_(first_line), alias_bytes_(alias_bytes) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(text_.data()),
                                 text_.size());
  }
  Loader(const Loader&) = delete;
  Loader& operator=(const Loader&) = delete;
  ~Loader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Parsed<void> load(std::vector<Document>& documents) {
    while (event_.type != YAML_STREAM_END_EVENT) {
      TRY(advance());
      if (event_.type != YAML_DOCUMENT_START_EVENT) continue;
      TRY(advance());
      TRY_LET(document, node(0));
      TRY(advance());
      if (!document.json.is_null()) documents.push_back(std::move(document));
    }
    return {};
  }

 private:
  struct Anchor {
    Document value;
    std::size_t bytes;
    std::size_t height;
  };

  Position position(const yaml_mark_t& mark) const {
    return {first_line_ + static_cast<int>(mark.line), 1 + static_cast<int>(mark.column)};
  }

  std::unexpected<SyntaxError> refuse(std::string message) const {
    return std::unexpected(SyntaxError{position(event_.start_mark), std::move(message)});
  }

  Parsed<void> advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return {};
    SyntaxError error{position(parser_.problem_mark), parser_.problem};
    if (parser_.error == YAML_READER_ERROR) {
      const auto before = text_.substr(0, parser_.problem_offset);
      error.at = {first_line_ + static_cast<int>(std::ranges::count(before, '\n')),
                  static_cast<int>(before.size() - before.rfind('\n'))};
    } else if (is_indented_by_tab(text_, parser_.problem_mark)) {
      error.message = "a tab cannot indent YAML; use spaces";
    } else if (parser_.context != nullptr) {
      error.message += fmt::format(", {} that starts on line {}", parser_.context,
                                   position(parser_.context_mark).line);
    }
    return std::unexpected(std::move(error));
  }

  Parsed<Document> node(std::size_t depth) {
    if (event_.type == YAML_ALIAS_EVENT) return alias(depth);
    if (depth > max_yaml_depth) return too_deep();
    // The three kinds of event start with the same member.
    const std::string anchor(text_of(event_.data.scalar.anchor));
    const std::size_t bytes_before = std::exchange(bytes_, bytes_ + sizeof(Document));
    const std::size_t deepest_before = std::exchange(deepest_, depth);
    Document result{.origin = {.at = position(event_.start_mark)}};
    if (event_.type == YAML_SCALAR_EVENT) {
      scalar(result);
    } else {
      TRY(event_.type == YAML_SEQUENCE_START_EVENT ? sequence(result, depth)
                                                   : mapping(result, depth));
    }
    if (!anchor.empty()) {
      TRY(charge(bytes_ - bytes_before));
      anchors_.insert_or_assign(anchor, Anchor{result, bytes_ - bytes_before, deepest_ - depth});
    }
    deepest_ = std::max(deepest_, deepest_before);
    return result;
  }

  std::unexpected<SyntaxError> too_deep() const {
    return refuse(fmt::format("nested more than {} levels deep", max_yaml_depth));
  }

  Parsed<void> charge(std::size_t copied_bytes) {
    alias_bytes_ += copied_bytes;
    if (alias_bytes_ <= max_yaml_alias_bytes) return {};
    return refuse(fmt::format("aliases expand to more than {} MiB", max_yaml_alias_bytes >> 20U));
  }

  Parsed<Document> alias(std::size_t depth) {
    const auto name = text_of(event_.data.alias.anchor);
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) {
      return refuse(fmt::format("no anchor &{} comes before this alias in its document", name));
    }
    const Anchor& anchor = found->second;
    if (depth + anchor.height > max_yaml_depth) return too_deep();
    TRY(charge(anchor.bytes));
    bytes_ += anchor.bytes;
    deepest_ = std::max(deepest_, depth + anchor.height);
    return anchor.value;
  }

  void scalar(Document& result) {
    const auto& data = event_.data.scalar;
    const auto text = text_of(data.value, data.length);
    const auto tag = text_of(data.tag);
    const bool typed =
        tag.empty() ? data.style == YAML_PLAIN_SCALAR_STYLE
                    : is_one_of(tag, {YAML_INT_TAG, YAML_FLOAT_TAG, YAML_BOOL_TAG, YAML_NULL_TAG});
    result.json = typed ? plain_scalar(text) : Json(text);
    // YAML takes the ! of an unquoted `!gpu` or `! gpu` for a tag, which would lose or invert a
    // constraint.
    if (tag.starts_with('!') && text.empty() != (tag == "!") &&
        data.style == YAML_PLAIN_SCALAR_STYLE) {
      result.json = fmt::format("{}{}", tag, text);
    }
    if (!result.json.is_string()) result.origin.spelling = text;
    bytes_ += text.size();
  }

  Parsed<void> sequence(Document& result, std::size_t depth) {
    JsonArray& items = result.json.emplace_array();
    while (true) {
      TRY(advance());
      if (event_.type == YAML_SEQUENCE_END_EVENT) return {};
      TRY_LET(item, node(depth + 1));
      items.push_back(std::move(item.json));
      result.origin.children.push_back(std::move(item.origin));
    }
  }

  Parsed<void> mapping(Document& result, std::size_t depth) {
    JsonObject& members = result.json.emplace_object();
    std::vector<Document> merged;
    while (true) {
      TRY(advance());
      if (event_.type == YAML_MAPPING_END_EVENT) break;
      const bool plain =
          event_.type == YAML_SCALAR_EVENT && event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
      TRY_LET(key, node(depth + 1));
      if (key.json.is_structured()) {
        return std::unexpected(SyntaxError{key.origin.at, "a key must be text"});
      }
      const auto name = View(key.json).text(key.origin.spelling);
      if (members.contains(name)) {
        return std::unexpected(
            SyntaxError{key.origin.at, fmt::format("the key {} is given twice", quote(name))});
      }
      TRY(advance());
      TRY_LET(value, node(depth + 1));
      if (plain && name == "<<") {
        merged.push_back(std::move(value));
        continue;
      }
      value.origin.key_at = key.origin.at;
      members.emplace(name, std::move(value.json));
      result.origin.children.push_back(std::move(value.origin));
    }
    for (const Document& source : merged) TRY(merge(result, source.json, source.origin));
    return {};
  }

  /// Keys that the mapping has itself win, and then the earlier source.
  static Parsed<void> merge(Document& into, const Json& source, const Origin& origin) {
    if (!source.is_structured()) {
      return std::unexpected(SyntaxError{origin.at, "<< takes a mapping or a list of mappings"});
    }
    auto child = origin.children.begin();
    for (const Json& item : View(source).items()) TRY(merge(into, item, *child++));
    for (const auto& [key, value] : View(source).members()) {
      if (into.json.get_object().emplace(key, value).second) into.origin.children.push_back(*child);
      ++child;
    }
    return {};
  }

  std::string_view text_;
  int first_line_;
  std::size_t& alias_bytes_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Anchor, std::less<>> anchors_;
  std::size_t bytes_ = 0;
  std::size_t deepest_ = 0;
};

/// The length of the text before the next `---` line. libyaml cannot go on after an error, so each
/// document gets a parser of its own.
std::size_t first_document_length(std::string_view text) {
  for (auto at = text.find("\n---"); at != std::string_view::npos;
       at = text.find("\n---", at + 1)) {
    const bool is_marker = trim(text.substr(at + 4, 1)).empty();
    const auto previous_line = text.substr(text.substr(0, at).rfind('\n') + 1);
    if (is_marker && !previous_line.starts_with('%')) return at + 1;
  }
  return text.size();
}

/// Replaces the error with a plainer one if the text is a template.
void recognise_template(std::string_view text, int first_line, SyntaxError& error) {
  for (int line = first_line; !text.empty(); ++line) {
    const auto halves = cut(text, "\n");
    const auto action = cut(halves.before, "{{");
    const bool is_code = action.before.find_first_of("#\"'") == std::string_view::npos;
    if (action.found && is_code && action.after.contains("}}")) {
      error = {{line, 1 + static_cast<int>(action.before.size())},
               "this is a Helm template, not YAML; render it first with `helm template`"};
      return;
    }
    text = halves.after;
  }
}

/// Names what came along with text that was copied from a web page, which is hard to see.
void recognise_paste(std::string_view text, int first_line, SyntaxError& error) {
  for (int line = first_line; line <= error.at.line && !text.empty(); ++line) {
    const auto halves = cut(text, "\n");
    if (line == error.at.line && halves.before.starts_with("```")) {
      error.message = "this is a Markdown fence, not YAML; remove the line";
    } else if (line >= error.at.line - 1 && halves.before.contains("\u00A0")) {
      error.message += fmt::format("; line {} holds a no-break space: use a plain one", line);
    }
    text = halves.after;
  }
}

/// JSON may write an emoji as a pair of surrogates, which libyaml refuses.
bool load_as_json(std::string_view text, std::vector<Document>& documents) {
  if (!text.contains("\\ud") && !text.contains("\\uD")) return false;
  auto json = parse_json(text);
  if (json) documents.push_back({std::move(*json), {.at = {1, 1}}});
  return json.has_value();
}

}  // namespace

Json plain_scalar(std::string_view text) {
  if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) return nullptr;
  if (is_one_of(text, {"true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON", "y", "Y"})) {
    return true;
  }
  if (is_one_of(text,
                {"false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF", "n", "N"})) {
    return false;
  }
  if (const auto integer = yaml_integer(text)) return *integer;
  if (const auto number = parse_number(text)) return *number;
  return boost::json::string(text);
}

YamlFile load_yaml(std::string_view text) {
  YamlFile file;
  std::size_t alias_bytes = 0;
  for (int line = 1; !text.empty();) {
    auto part = text.substr(0, first_document_length(text));
    text.remove_prefix(part.size());
    auto loaded = Loader(part, line, alias_bytes).load(file.documents);
    if (!loaded && !load_as_json(part, file.documents)) {
      recognise_paste(part, line, loaded.error());
      recognise_template(part, line, loaded.error());
      file.errors.push_back(std::move(loaded).error());
    }
    line += static_cast<int>(std::ranges::count(part, '\n'));
  }
  return file;
}

}  // namespace davit
