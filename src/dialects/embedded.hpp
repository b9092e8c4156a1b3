#pragma once

#include <span>
#include <string_view>

// Files that the build puts into the program.
namespace davit {

struct CrdGroup {
  std::string_view name;
  std::string_view yaml;
};

/// The chart's `definitions` folder.
std::span<const CrdGroup> crd_groups();

/// images/camel/components.txt.
std::string_view camel_image_components();

}  // namespace davit
