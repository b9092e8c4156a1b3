#pragma once

#include "base/yaml.hpp"

namespace davit::openfaas {

/// The value of one `${...}` expression, given without its braces.
Result<std::string> expand_variable(std::string_view expression, const StringMap& variables);

/// Loads a stack file with its `${...}` expressions replaced. That happens inside parsed scalars,
/// so a value with a newline, a quote or a colon cannot change the shape of the file. A document
/// with a bad expression is kept, so that its other functions can be; the error tells where it is.
YamlFile load_yaml_with_variables(std::string_view text, const StringMap& variables);

}  // namespace davit::openfaas
