#pragma once

#include "base/field.hpp"

namespace davit {

/// Checks a value against the OpenAPI schema of a CRD, so that a file is held to the same rules as
/// the API server applies. Returns it with the schema's types, and without nulls or unknown keys.
Json conform(const Field& field, View schema);

}  // namespace davit
