#include "base/json.hpp"

#include <algorithm>

namespace davit {
namespace {

void write_pretty(std::string& out, const Json& json, std::size_t depth) {
  const View view(json);
  const char* separator = "";
  const auto next_line = [&](std::size_t indent) {
    out.append(std::exchange(separator, ",")).append("\n").append(2 * indent, ' ');
  };
  if (!view.members().empty()) {
    out += '{';
    for (const auto& [key, value] : view.members()) {
      next_line(depth + 1);
      out.append(boost::json::serialize(key)).append(": ");
      write_pretty(out, value, depth + 1);
    }
    out.append("\n").append(2 * depth, ' ').append("}");
  } else if (!view.items().empty()) {
    out += '[';
    for (const Json& item : view.items()) {
      next_line(depth + 1);
      write_pretty(out, item, depth + 1);
    }
    out.append("\n").append(2 * depth, ' ').append("]");
  } else {
    out += json.is_double() ? fmt::format("{}", json.get_double()) : to_string(json);
  }
}

}  // namespace

View View::operator[](std::string_view key) const {
  const Json* member = members().if_contains(key);
  return member != nullptr ? View(*member) : View();
}

View View::operator[](std::size_t index) const {
  return index < items().size() ? View(items()[index]) : View();
}

const Json& View::json() const {
  static const Json null;
  return json_ != nullptr ? *json_ : null;
}

const JsonObject& View::members() const {
  static const JsonObject empty;
  return json().is_object() ? json().get_object() : empty;
}

std::span<const Json> View::items() const {
  if (!json().is_array()) return {};
  return {json().get_array().data(), json().get_array().size()};
}

std::string_view View::text(std::string_view otherwise) const {
  return json().is_string() ? std::string_view(json().get_string()) : otherwise;
}

std::int64_t View::integer(std::int64_t otherwise) const {
  boost::json::error_code error;
  const auto value = json().to_number<std::int64_t>(error);
  return error ? otherwise : value;
}

double View::number(double otherwise) const {
  return json().is_number() ? json().to_number<double>() : otherwise;
}

bool View::flag() const { return json().is_bool() && json().get_bool(); }

Strings View::strings() const {
  Strings result;
  for (const View item : items()) result.push_back(item.string());
  return result;
}

StringMap View::string_map() const {
  StringMap result;
  for (const auto& [key, value] : members()) result.emplace(key, View(value).text());
  return result;
}

View View::find(std::string_view key, std::string_view value) const {
  for (const View item : items()) {
    if (item[key].text() == value) return item;
  }
  return {};
}

std::string to_string(const Json& json) { return boost::json::serialize(json); }

std::map<std::string_view, View> sorted_members(View object) {
  std::map<std::string_view, View> members;
  for (const auto& member : object.members()) members.emplace(member.key(), member.value());
  return members;
}

std::string to_canonical_string(const Json& json) {
  if (!json.is_structured())
    return json.is_double() ? fmt::format("{}", json.get_double()) : to_string(json);
  Strings parts;
  for (const Json& item : View(json).items()) parts.push_back(to_canonical_string(item));
  for (const auto& [key, value] : sorted_members(json)) {
    parts.push_back(to_string(Json(key)) + ':' + to_canonical_string(value.json()));
  }
  return json.is_array() ? '[' + join(parts, ",") + ']' : '{' + join(parts, ",") + '}';
}

std::string to_pretty_string(const Json& json) {
  std::string out;
  write_pretty(out, json, 0);
  return out + '\n';
}

JsonObject to_json(const StringMap& map) {
  JsonObject object;
  for (const auto& [key, value] : map) object[key] = value;
  return object;
}

JsonArray to_json(const Strings& strings) {
  JsonArray array;
  for (const auto& text : strings) array.emplace_back(text);
  return array;
}

JsonObject& object_at(JsonObject& parent, std::string_view key) {
  Json& member = parent[key];
  return member.is_object() ? member.get_object() : member.emplace_object();
}

JsonArray& array_at(JsonObject& parent, std::string_view key) {
  Json& member = parent[key];
  return member.is_array() ? member.get_array() : member.emplace_array();
}

void set_unless_empty(JsonObject& parent, std::string_view key, Json value) {
  const View view(value);
  if (value.is_number() || view.flag() || !view.text().empty() || !view.items().empty() ||
      !view.members().empty()) {
    parent[key] = std::move(value);
  }
}

}  // namespace davit
