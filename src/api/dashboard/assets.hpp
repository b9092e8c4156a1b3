#pragma once

#include <span>
#include <string_view>

namespace davit::api {

struct Asset {
  std::string_view name;
  std::string_view content;
};

/// The files of dashboard/page, and Chart.js, as they were when the program was built.
std::span<const Asset> dashboard_assets();

}  // namespace davit::api
