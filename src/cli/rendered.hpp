#pragma once

#include "cli/inputs.hpp"
#include "runtime/kubernetes/render.hpp"

namespace davit::cli {

/// The children of all that is sound in some inputs.
struct Rendered {
  JsonArray objects;
  std::size_t functions = 0;
  Problems problems;

  void add(const Result<JsonArray>& result, std::string_view name, const Place& place);
};

Rendered render_inputs(Inputs inputs, kubernetes::RenderOptions rendering);

}  // namespace davit::cli
