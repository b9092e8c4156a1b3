#include "base/field.hpp"

#include <algorithm>

namespace davit {

std::string to_string(const Problem& problem) {
  std::string place = problem.file;
  if (problem.at.line > 0) place += fmt::format(":{}:{}", problem.at.line, problem.at.column);
  return fmt::format("{}{}{}: {}", place, place.empty() ? "" : ": ",
                     problem.severity == Severity::error ? "error" : "warning", problem.message);
}

void Problems::add(Problem problem) {
  if (problem.severity == Severity::error) {
    ++error_count_;
    last_error_ = problem.message;
  }
  // Reading one field in two ways must not tell of its fault twice.
  const auto recent = std::span(all_).last(std::min<std::size_t>(all_.size(), 32));
  if (std::ranges::find(recent, problem) == recent.end()) all_.push_back(std::move(problem));
}

Strings Problems::messages(Severity severity) const {
  Strings result;
  for (const Problem& problem : all_) {
    if (problem.severity == severity) result.push_back(problem.message);
  }
  return result;
}

Result<> Problems::verdict() const {
  constexpr std::size_t most_told = 10;
  if (error_count_ == 0) return {};
  Strings errors = messages(Severity::error);
  if (const std::size_t count = errors.size(); count > most_told) {
    errors.resize(most_told);
    errors.push_back(fmt::format("and {} more", count - most_told));
  }
  return fail(Fault::invalid, "{}", join(errors, "; "));
}

Field Field::child(View value, std::size_t index, std::string path) const {
  Field result(value.json(), *problems_);
  result.path_ = std::move(path);
  result.embedded_ = embedded_;
  if (origin_ != nullptr && index < origin_->children.size()) {
    result.origin_ = &origin_->children[index];
  }
  result.at_ = result.origin_ != nullptr && !embedded_ ? result.origin_->at : at_;
  return result;
}

Field Field::operator[](std::string_view key) const {
  const JsonObject& object = value_.members();
  const auto* found = object.find(key);
  if (found == object.end() && any_case_) {
    found =
        std::ranges::find_if(object, [&](const auto& each) { return same_key(each.key(), key); });
  }
  Field result =
      child(found != object.end() ? View(found->value()) : View(), found - object.begin(),
            fmt::format("{}{}{}", path_, path_.empty() ? "" : ".", one_line(key)));
  result.key_ = key;
  return result;
}

Field Field::embedded(const Document& document) const {
  Field result = *this;
  result.value_ = document.json;
  result.origin_ = &document.origin;
  result.embedded_ = true;
  return result;
}

Field Field::as_root() const {
  Field result = *this;
  result.path_.clear();
  return result;
}

Field Field::in_any_case() const {
  Field result = *this;
  result.any_case_ = true;
  return result;
}

bool Field::same_key(std::string_view a, std::string_view b) const {
  return any_case_ ? equals_ignoring_case(a, b) : a == b;
}

std::vector<Field> Field::items() const {
  if (present() && !value_.json().is_array()) wrong_type("a list");
  std::vector<Field> result;
  for (const Json& item : value_.items()) {
    result.push_back(child(item, result.size(), fmt::format("{}[{}]", path_, result.size())));
  }
  return result;
}

std::vector<Field> Field::members() const {
  if (present() && !value_.json().is_object()) wrong_type("a mapping");
  std::vector<Field> result;
  for (const auto& member : value_.members()) result.push_back((*this)[member.key()]);
  return result;
}

void Field::expect_keys(std::span<const std::string_view> known, Severity severity) const {
  for (const Field& member : members()) {
    if (std::ranges::any_of(known, [&](auto key) { return same_key(key, member.key_); })) continue;
    const auto meant = nearest(member.key_, known);
    const bool placed = member.origin_ != nullptr && !embedded_;
    const std::string hint = meant ? fmt::format("did you mean \"{}\"?", *meant)
                                   : fmt::format("the known ones are {}", fmt::join(known, ", "));
    member.report(severity, placed ? member.origin_->key_at : at_, "unknown key; " + hint);
  }
}

std::string Field::text() const {
  const Json& json = value_.json();
  if (json.is_structured()) wrong_type("text");
  if (!json.is_bool() && !json.is_number()) return value_.string();
  if (origin_ != nullptr && !origin_->spelling.empty()) return origin_->spelling;
  return std::string(trim(to_pretty_string(json)));
}

std::string Field::required_text() const {
  std::string result = text();
  if (result.empty() && !value_.json().is_structured()) error("is required");
  return result;
}

Strings Field::text_list() const {
  Strings result;
  for (const Field& item : items()) result.push_back(item.text());
  return result;
}

StringMap Field::text_map() const {
  StringMap result;
  for (const Field& member : members()) result.emplace(member.key_, member.text());
  return result;
}

template <class Parse>
auto Field::parsed(Parse parse, std::string_view expected) const {
  const std::string spelled = text();
  auto value = parse(trim(spelled));
  if (!value && present() && !value_.json().is_structured()) {
    error("{} is not {}", quote(spelled), expected);
  }
  return value;
}

std::optional<bool> Field::flag() const {
  return value_.json().is_bool() ? value_.flag() : parsed(parse_flag, "true or false");
}

std::optional<int> Field::integer(int least, int most) const {
  return parsed(
      [&](std::string_view spelled) -> std::optional<int> {
        const auto value = parse_integer(spelled);
        if (!value || *value < least || *value > most) return std::nullopt;
        return static_cast<int>(*value);
      },
      fmt::format("a whole number from {} to {}", least, most));
}

std::optional<double> Field::positive_number() const {
  return parsed(
      [](std::string_view spelled) {
        const auto value = parse_number(spelled);
        return value > 0.0 ? value : std::nullopt;
      },
      "a number above 0");
}

std::optional<Duration> Field::duration() const {
  return parsed(parse_duration, "a duration such as 30s or 1m30s");
}

std::optional<std::size_t> Field::one_of(std::initializer_list<std::string_view> words) const {
  return parsed(
      [&](std::string_view spelled) -> std::optional<std::size_t> {
        const auto* found = std::ranges::find(words, spelled);
        if (found == words.end()) return std::nullopt;
        return found - words.begin();
      },
      fmt::format("one of {}", fmt::join(words, ", ")));
}

Problem Field::problem(Severity severity, std::string_view message) const {
  return {severity, problems_->file(), at_,
          fmt::format("{}{}{}", path_, path_.empty() ? "" : ": ", message)};
}

void Field::report(Severity severity, Position at, std::string_view message) const {
  problems_->add(severity, at, problem(severity, message).message);
}

void Field::wrong_type(std::string_view expected) const {
  const Json& json = value_.json();
  const std::string_view structure = json.is_array() ? "a list" : "a mapping";
  error("expected {}, found {}", expected, json.is_structured() ? structure : "a single value");
}

}  // namespace davit
