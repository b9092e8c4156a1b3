#pragma once

#include <span>
#include <string_view>

namespace davit::fuzz {

/// Gives any bytes to one parser. It aborts if what must hold of the result does not.
struct Target {
  std::string_view name;  // Also that of its file in tests/fuzz/inputs.
  void (*run)(std::string_view input);
};

std::span<const Target> targets();

}  // namespace davit::fuzz
