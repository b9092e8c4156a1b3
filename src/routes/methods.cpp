// The methods of Java's String, List and Map that Simple can call.

#include <clocale>
#include <cwctype>

#include "routes/evaluator.hpp"

namespace davit::routes {
namespace {

using dsl::Method;
using Matches = std::vector<Pattern::Match>;

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

/// Java counts in UTF-16, where a character of four bytes is two.
std::int64_t java_length(std::string_view text) {
  return std::ranges::count_if(text, starts_character) +
         std::ranges::count_if(text, [](char byte) { return (byte & 0xF8) == 0xF0; });
}

std::size_t byte_offset(std::string_view text, std::int64_t index) {
  std::size_t at = 0;
  for (; at < text.size() && (index > 0 || !starts_character(text[at])); ++at) {
    index -= java_length(text.substr(at, 1));
  }
  return at;
}

std::string in_case(const std::string& text, bool upper) {
  static const locale_t unicode = ::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (unicode == nullptr || find_invalid_utf8(text))
    return upper ? uppercase(text) : lowercase(text);
  const locale_t before = ::uselocale(unicode);
  std::string out;
  std::mbstate_t state{};
  for (std::size_t at = 0; at < text.size();) {
    wchar_t letter = 0;
    at += std::max<std::size_t>(std::mbrtowc(&letter, &text[at], text.size() - at, &state), 1);
    const auto changed =
        static_cast<wchar_t>(upper ? std::towupper(letter) : std::towlower(letter));
    std::array<char, MB_LEN_MAX> bytes{};
    out += upper && letter == L'ß'
               ? "SS"
               : std::string_view(bytes.data(), std::wcrtomb(bytes.data(), changed, &state));
  }
  ::uselocale(before);
  return out;
}

Outcome<Value> item_of(const Value& object, const std::string& key) {
  const auto form = object.form == Value::Form::plain ? object.form : Value::Form::node;
  if (object.json.is_object()) return Value(View(object.json)[key].json(), form);
  if (!object.json.is_array()) {
    return raise(thrown::runtime, "a {} has no item {}", object.class_name(), quote(key));
  }
  const JsonArray& items = object.json.get_array();
  auto index = key == "last" ? 0 : parse_integer(key.starts_with("last-") ? key.substr(4) : key);
  if (index && key.starts_with("last")) *index += std::ssize(items) - 1;
  if (!index || *index < 0 || *index >= std::ssize(items)) {
    return raise(thrown::out_of_bounds, "a list of {} has no item {}", items.size(), quote(key));
  }
  return Value(items[*index], form);
}

Outcome<Value> substring(std::string_view text, const Value& from, const Value& to) {
  const std::int64_t length = java_length(text);
  const std::int64_t begin = parse_integer(from.text()).value_or(-1);
  const std::int64_t end = to.is_null() ? length : parse_integer(to.text()).value_or(-1);
  if (begin < 0 || begin > end || end > length) {
    return raise(thrown::out_of_bounds, "begin {}, end {}, length {}", begin, end, length);
  }
  return Value(text.substr(0, byte_offset(text, end)).substr(byte_offset(text, begin)));
}

/// In the replacement, $1 is a group.
std::string matches_replaced(std::string_view text, const Matches& matches,
                             std::string_view replacement) {
  std::string out;
  const char* done = text.data();
  for (const Pattern::Match& match : matches) {
    out.append(std::exchange(done, match[0].end()), match[0].begin());
    for (std::size_t at = 0; at < replacement.size(); ++at) {
      const char next = at + 1 < replacement.size() ? replacement[at + 1] : '\0';
      if (replacement[at] == '$' && is_digit(next) && std::cmp_less(next - '0', match.size())) {
        out += match[replacement[++at] - '0'];
      } else {
        out += replacement[replacement[at] == '\\' && next != '\0' ? ++at : at];
      }
    }
  }
  return out.append(done, text.end());
}

/// String.split drops the empty parts at the end, and a tokenizer one at each end.
JsonArray pieces_between(std::string_view text, const Matches& matches, Method method) {
  JsonArray pieces;
  const char* done = text.data();
  for (const Pattern::Match& match : matches) {
    const bool at_start = match[0].data() == text.data();
    if (!at_start || (method == Method::split && !match[0].empty())) {
      pieces.emplace_back(std::string_view(done, match[0].begin()));
    }
    done = match[0].end();
  }
  if (done != text.end()) pieces.emplace_back(std::string_view(done, text.end()));
  while (method == Method::split && !pieces.empty() && pieces.back() == "") pieces.pop_back();
  return pieces;
}

Outcome<Value> added(const Value& object, std::int64_t amount) {
  const auto number = parse_integer(trim(object.text()));
  if (std::int64_t sum = 0; number && !__builtin_add_overflow(*number, amount, &sum)) {
    return object.json.is_string() ? Value(std::to_string(sum)) : Value(sum, object.form);
  }
  return raise(thrown::conversion, "{} is not a whole number", quote(object.text()));
}

Value size_of(const Value& object) {
  const View view = object.json;
  return object.json.is_structured() ? std::ssize(view.items()) + std::ssize(view.members())
                                     : java_length(object.text());
}

}  // namespace

Outcome<Value> Evaluator::call(Method method, Value object, const Value& first,
                               const Value& second) {
  switch (method) {
    case Method::convert: {
      const auto type = static_cast<dsl::Type>(first.json.get_int64());
      return or_raise(thrown::conversion, dsl::convert(std::move(object), type));
    }
    case Method::get: return item_of(object, first.text());
    case Method::add: return added(object, first.json.get_int64());
    case Method::size: return size_of(object);
    case Method::is_empty: return Value(size_of(object).json == 0);
    case Method::equals: return Value(object.text() == first.text());
    case Method::contains: {
      if (object.json.is_object()) return Value(object.json.get_object().contains(first.text()));
      TRY_LET(found, compare(dsl::Operator::contains, object, first));
      return Value(found);
    }
    default: break;
  }
  const std::string text = object.text();
  switch (method) {
    case Method::upper:
    case Method::lower: return Value(in_case(text, method == Method::upper));
    case Method::trim: return Value(trim(text));
    case Method::substring: return substring(text, first, second);
    case Method::starts_with: return Value(text.starts_with(first.text()));
    case Method::ends_with: return Value(text.ends_with(first.text()));
    case Method::replace: return Value(replaced(text, first.text(), second.text()));
    case Method::index_of: {
      const Halves halves = cut(text, first.text());
      return Value(halves.found ? java_length(halves.before) : -1);
    }
    default: break;
  }
  TRY_LET(expression, pattern(first.text()));
  TRY_LET(matches, or_raise(thrown::runtime, expression.find_all(text)));
  if (method == Method::replace_all) return Value(matches_replaced(text, matches, second.text()));
  JsonArray pieces = pieces_between(text, matches, method);
  if (View(second.json).flag() && !pieces.empty()) pieces.erase(pieces.begin());
  return Value(Json(std::move(pieces)));
}

}  // namespace davit::routes
