#pragma once

#include <boost/json.hpp>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"

namespace davit {

using Json = boost::json::value;
using JsonObject = boost::json::object;
using JsonArray = boost::json::array;

/// Reads JSON that someone else wrote. Whatever is absent, null or of another type reads as empty,
/// so a path can be followed with no checks on the way. It must not outlive the value.
class View {
 public:
  View() = default;
  View(const Json& json) : json_(&json) {}  // NOLINT(google-explicit-constructor)
  // These would be converted to a temporary Json.
  View(const JsonObject&) = delete;
  View(const JsonArray&) = delete;

  View operator[](std::string_view key) const;
  View operator[](std::size_t index) const;

  bool exists() const { return json_ != nullptr && !json_->is_null(); }
  const Json& json() const;
  const JsonObject& members() const;
  std::span<const Json> items() const;

  std::string_view text(std::string_view otherwise = {}) const;
  std::string string() const { return std::string(text()); }
  std::int64_t integer(std::int64_t otherwise = 0) const;
  int count(int otherwise = 0) const { return static_cast<int>(integer(otherwise)); }
  double number(double otherwise = 0) const;
  bool flag() const;
  Strings strings() const;
  StringMap string_map() const;

  /// The first item whose member `key` is `value`.
  View find(std::string_view key, std::string_view value) const;

 private:
  const Json* json_ = nullptr;
};

Result<Json> parse_json(std::string_view text, std::size_t max_depth = 128);
std::string to_string(const Json& json);
std::string to_pretty_string(const Json& json);
/// With sorted keys, so that a file and the API server give the same text for the same value.
std::string to_canonical_string(const Json& json);
std::map<std::string_view, View> sorted_members(View object);

JsonObject to_json(const StringMap& map);
JsonArray to_json(const Strings& strings);

/// The member `key`, made an empty object or array first if it is anything else.
JsonObject& object_at(JsonObject& parent, std::string_view key);
JsonArray& array_at(JsonObject& parent, std::string_view key);

/// Sets `key` unless `value` is null, false, or an empty string, array or object.
void set_unless_empty(JsonObject& parent, std::string_view key, Json value);

}  // namespace davit
