#pragma once

#include "base/json.hpp"

// The REST API's Status objects as text for people.
namespace davit::cli {

/// True when the latest version runs on as many replicas as are wanted.
bool is_settled(View status);
/// Such as "2/3", for a function or one of its pools.
std::string ready_count(View status);
std::string progress_of(View status);

/// A row for each function, and below it one for each of its pools.
std::string function_table(std::span<const Json> statuses, bool verbose);
std::string function_description(View status, std::string_view url);

}  // namespace davit::cli
