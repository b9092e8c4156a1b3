#pragma once

#include "base/json.hpp"

namespace davit::dsl {

/// Gives the user's Kamelet object of that name, if there is one.
using KameletFinder = std::function<View(const std::string& name)>;

/// Davit's own version of a Kamelet of the catalog, if it has one.
View built_in_kamelet(std::string_view name);

/// True for the copies of the catalog that upstream's operator installs.
inline bool is_bundled(View kamelet) {
  return kamelet["metadata"]["labels"]["camel.apache.org/kamelet.bundled"].text() == "true";
}

}  // namespace davit::dsl
