#pragma once

#include "base/json.hpp"

namespace davit::kube {

/// One step of a JSON patch.
inline JsonObject patch_step(std::string_view verb, std::string_view path, Json value) {
  return {{"op", verb}, {"path", path}, {"value", std::move(value)}};
}

/// The step that makes a patch fail on a later object of the same name.
inline JsonObject only_for(std::string_view uid) {
  return patch_step("test", "/metadata/uid", Json(uid));
}

}  // namespace davit::kube
