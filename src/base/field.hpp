#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/time.hpp"
#include "base/yaml.hpp"

namespace davit {

enum class Severity : std::uint8_t { warning, error };

struct Problem {
  Severity severity;
  std::string file;
  Position at;
  std::string message;  // Starts with the path of the field, if there is one.

  bool operator==(const Problem&) const = default;
};

/// `file:line:column: error: message`, or as much of the place as is known.
std::string to_string(const Problem& problem);

/// Collects all that is wrong with some input, so that the user can mend it in one go.
class Problems {
 public:
  void set_file(std::string file) { file_ = std::move(file); }
  const std::string& file() const { return file_; }
  void add(Severity severity, Position at, std::string message) {
    add({severity, file_, at, std::move(message)});
  }
  void add(Problem problem);

  const std::vector<Problem>& all() const { return all_; }
  std::size_t error_count() const { return error_count_; }
  const std::string& last_error() const { return last_error_; }
  Strings messages(Severity severity) const;
  /// Fails with the errors, if there are any.
  Result<> verdict() const;

 private:
  std::string file_;
  std::vector<Problem> all_;
  std::size_t error_count_ = 0;
  std::string last_error_;
};

/// One value of a user's input, with its path and position. A reader that meets the wrong type
/// records an error and returns nothing, so parsers run straight through and check once at the end.
class Field {
 public:
  Field(const Json& json, Problems& problems) : value_(json), problems_(&problems) {}
  Field(const Document& document, Problems& problems)
      : value_(document.json),
        origin_(&document.origin),
        at_(document.origin.at),
        problems_(&problems) {}

  Field operator[](std::string_view key) const;
  /// A value parsed from this field's text, such as the YAML in an annotation.
  Field embedded(const Document& document) const;
  /// The same value, with the paths in messages starting here.
  Field as_root() const;
  /// The same mapping, with its own keys matched whatever their case.
  Field in_any_case() const;

  bool present() const { return value_.exists(); }
  View view() const { return value_; }
  const std::string& key() const { return key_; }
  Position position() const { return at_; }
  Problems& problems() const { return *problems_; }

  std::vector<Field> items() const;
  std::vector<Field> members() const;
  /// Expects a mapping, and reports keys that are not `known`, naming the nearest that is.
  void expect_keys(std::span<const std::string_view> known, Severity = Severity::warning) const;
  void expect_keys(std::initializer_list<std::string_view> known,
                   Severity severity = Severity::warning) const {
    expect_keys(std::span(known), severity);
  }

  /// Numbers and booleans count as text, spelled as they were written.
  std::string text() const;
  std::string required_text() const;
  Strings text_list() const;
  StringMap text_map() const;

  // These also read their value from text, as labels and annotations hold it.
  std::optional<bool> flag() const;
  std::optional<int> integer(int least, int most) const;
  std::optional<double> positive_number() const;
  std::optional<Duration> duration() const;
  /// The index of the value among `words`.
  std::optional<std::size_t> one_of(std::initializer_list<std::string_view> words) const;

  /// A problem with this value, for a caller that decides later whether to tell of it.
  Problem problem(Severity severity, std::string_view message) const;

  template <class... Args>
  void error(fmt::format_string<Args...> text, Args&&... args) const {
    report(Severity::error, at_, fmt::format(text, std::forward<Args>(args)...));
  }
  template <class... Args>
  void warn(fmt::format_string<Args...> text, Args&&... args) const {
    report(Severity::warning, at_, fmt::format(text, std::forward<Args>(args)...));
  }

 private:
  Field child(View value, std::size_t index, std::string path) const;
  bool same_key(std::string_view a, std::string_view b) const;
  void report(Severity severity, Position at, std::string_view message) const;
  void wrong_type(std::string_view expected) const;
  template <class Parse>
  auto parsed(Parse parse, std::string_view expected) const;

  View value_;
  const Origin* origin_ = nullptr;
  Position at_;
  bool embedded_ = false;  // Positions inside a scalar are not the file's.
  bool any_case_ = false;
  std::string key_;
  std::string path_;
  Problems* problems_;
};

}  // namespace davit
