#include "dialects/schema.hpp"

#include <limits>

namespace davit {
namespace {

Json conform_object(const Field& field, View schema) {
  const View properties = schema["properties"];
  if (properties.exists() && !schema["x-kubernetes-preserve-unknown-fields"].flag()) {
    std::vector<std::string_view> known;
    for (const auto& property : properties.members()) known.emplace_back(property.key());
    field.expect_keys(known);
    for (const std::string& key : schema["required"].strings()) field[key].required_text();
  } else {
    for (const std::string& key : schema["required"].strings()) {
      if (!field[key].present()) field[key].error("is required");
    }
  }
  JsonObject object;
  for (const Field& member : field.members()) {
    const View rule = properties[member.key()].exists() ? properties[member.key()]
                                                        : schema["additionalProperties"];
    if (rule.exists()) {
      if (member.present()) object[member.key()] = conform(member, rule);
    } else if (schema["x-kubernetes-preserve-unknown-fields"].flag()) {
      object[member.key()] = member.view().json();
    }
  }
  return object;
}

Json conform_text(const Field& field, View schema) {
  const std::string text = field.text();
  const Strings allowed = schema["enum"].strings();
  if (!allowed.empty() && std::ranges::find(allowed, text) == allowed.end()) {
    field.error("{} is not one of {}", quote(text), join(allowed, ", "));
  }
  if (text.contains('\0')) field.error("cannot hold a NUL character");
  return boost::json::string(text);
}

}  // namespace

Json conform(const Field& field, View schema) {
  const std::string_view type = schema["type"].text();
  if (type == "object") return conform_object(field, schema);
  if (type == "boolean") return field.flag().value_or(false);
  if (schema["format"].text() == "int64") {
    const auto number = parse_integer(field.text());
    if (!number) field.error("{} is not a whole number", quote(field.text()));
    return number.value_or(0);
  }
  if (type == "integer") {
    using Limits = std::numeric_limits<int>;
    return field
        .integer(schema["minimum"].count(Limits::min()), schema["maximum"].count(Limits::max()))
        .value_or(0);
  }
  if (type != "array") return conform_text(field, schema);
  JsonArray items;
  for (const Field& item : field.items()) items.push_back(conform(item, schema["items"]));
  return items;
}

}  // namespace davit
