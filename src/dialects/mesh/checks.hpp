#pragma once

#include "dialects/mesh/component.hpp"

// What upstream's webhook rejects, and what Davit cannot serve. It is an error if the component
// could not run, and otherwise a warning.
namespace davit::mesh {

void check_name(const Field& field, const Kind& kind, std::string_view object_name);
void check_location(const Field& field, std::string_view location);
void check_component(const Field& spec, const Component& component);

bool is_http_url(std::string_view location);
bool is_package_url(std::string_view location);

}  // namespace davit::mesh
