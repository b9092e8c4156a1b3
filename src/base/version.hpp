#pragma once

#include <string_view>

namespace davit {

std::string_view version();
/// The commit that the build was configured from, or "unknown".
std::string_view commit();

}  // namespace davit
