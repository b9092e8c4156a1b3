#pragma once

#include "dialects/mesh/connection.hpp"

namespace davit::mesh {

std::string runner_image(const Component& component);
bool has_pulsarctl(const Component& component);

/// Gives `instance` the command that fetches the component's code and runs it. With a
/// `downloaderImage`, the fetching is for the init container that is returned.
std::optional<Container> add_launch(Container& instance, const Component& component,
                                    int parallelism);

}  // namespace davit::mesh
