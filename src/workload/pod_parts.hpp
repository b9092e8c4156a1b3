#pragma once

#include "base/json.hpp"

// What the dialects put pods together with.
namespace davit {

/// The time that a stopping pod goes on serving, while it leaves its Services.
constexpr int leave_routing_seconds = 3;

/// Appends `item`, and drops an earlier one with the same `key`: server-side apply refuses repeats.
void put_by_key(JsonArray& list, std::string_view key, Json item);

/// Any text, as a volume's name.
std::string volume_name(std::string_view text);

}  // namespace davit
