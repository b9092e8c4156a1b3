#pragma once

#include <memory>

#include "base/json.hpp"
#include "base/names.hpp"

namespace davit::kube {

/// An object as the API server gave it. It never changes, so it may be held across a wait.
using Object = std::shared_ptr<const Json>;

inline Object share(Json object) { return std::make_shared<const Json>(std::move(object)); }
inline View view_of(const Object& object) { return object ? View(*object) : View(); }

inline Key key_of(View object) {
  return {object["metadata"]["namespace"].string(), object["metadata"]["name"].string()};
}
inline std::string_view label_of(View object, std::string_view key) {
  return object["metadata"]["labels"][key].text();
}
inline std::string_view annotation_of(View object, std::string_view key) {
  return object["metadata"]["annotations"][key].text();
}
inline std::string_view uid_of(View object) { return object["metadata"]["uid"].text(); }
inline bool is_being_deleted(View object) {
  return object["metadata"]["deletionTimestamp"].exists();
}
inline View condition_of(View object, std::string_view type) {
  return object["status"]["conditions"].find("type", type);
}

inline void keep_only(JsonObject& object, std::initializer_list<std::string_view> keys) {
  JsonObject kept;
  for (const std::string_view key : keys) {
    if (Json* value = object.if_contains(key)) kept[key] = std::move(*value);
  }
  object = std::move(kept);
}

/// Versions of one resource are whole numbers that only grow.
inline std::int64_t version_of(View object) {
  return parse_integer(object["metadata"]["resourceVersion"].text()).value_or(0);
}

/// The owner that manages an object, if it has one.
inline View controller_of(View object) {
  for (const View owner : object["metadata"]["ownerReferences"].items()) {
    if (owner["controller"].flag()) return owner;
  }
  return {};
}

}  // namespace davit::kube
