#pragma once

#include "base/json.hpp"

namespace davit {

/// Applies `patch` to part of a pod spec as `kubectl patch` would: mappings merge, null deletes,
/// lists with a merge key merge by it, other lists are replaced, and `$patch` is obeyed.
void strategic_merge(JsonObject& target, const JsonObject& patch);

}  // namespace davit
