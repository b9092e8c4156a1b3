#pragma once

#include "base/field.hpp"
#include "dialects/camel/context.hpp"

namespace davit::camel {

/// The Integration that runs a Pipe. It is whole only if that gave no error.
JsonObject integration_of_pipe(const Field& pipe, const Context& context);

}  // namespace davit::camel
