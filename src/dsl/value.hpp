#pragma once

#include "base/json.hpp"

namespace davit::dsl {

/// A body, header or property. Routes can see its Java class, so that is kept too.
struct Value {
  enum class Form : std::uint8_t {
    plain,  // String, Integer, Double, Boolean, Map or List, as the JSON has it.
    wide,   // A Long, however small.
    bytes,  // This and the next three are held as JSON strings.
    stream,
    request,  // The stream of an HTTP request.
    file,
    node,   // A tree of Jackson's, as jq gives.
    nodes,  // A List of those.
    entry,  // Of a Map, held as one with a single key.
  };

  Value() = default;
  // NOLINTBEGIN(google-explicit-constructor)
  Value(Json data, Form as = Form::plain) : json(std::move(data)), form(as) {}
  Value(std::string_view text, Form as = Form::plain) : json(text), form(as) {}
  Value(const std::string& text, Form as = Form::plain) : Value(std::string_view(text), as) {}
  Value(const char* text) : json(text) {}
  Value(std::int64_t number, Form as = Form::plain) : json(number), form(as) {}
  Value(bool flag) : json(flag) {}
  // NOLINTEND(google-explicit-constructor)

  bool is_null() const { return json.is_null(); }
  bool is_text() const { return json.is_string() && form == Form::plain; }
  /// As Camel converts it to a String. Null is empty.
  std::string text() const;
  void append_to(std::string& out) const;
  /// Its class, as the log component names it.
  std::string_view class_name() const;

  Json json;
  Form form = Form::plain;
};

/// JSON as Jackson writes it.
std::string to_jackson(const Json& json, bool pretty = false);

/// The classes that a value can be converted to.
enum class Type : std::uint8_t { string, bytes, integer, wide, real, boolean };

std::optional<Type> type_named(std::string_view java_class);
Result<Value> convert(Value value, Type type);

/// Values by name.
class Fields {
 public:
  using Entry = std::pair<std::string, Value>;

  enum class Case : std::uint8_t { counts, ignored };

  Fields() = default;
  explicit Fields(Case of_names) : case_(of_names) {}

  /// Null if there is none.
  const Value& operator[](std::string_view name) const;
  void set(std::string_view name, Value value);
  void erase(std::string_view name);
  void erase_if(const std::function<bool(std::string_view)>& unwanted);

  bool empty() const { return entries_.empty(); }
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  /// In the order of the names.
  Value as_map() const;

 private:
  std::size_t place_of(std::string_view name) const;

  Case case_ = Case::counts;
  std::vector<Entry> entries_;
};

}  // namespace davit::dsl
