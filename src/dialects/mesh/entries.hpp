#pragma once

#include "dialects/mesh/component.hpp"

namespace davit::mesh {

/// One function, sink or source of a FunctionMesh.
struct Entry {
  std::string name;
  Component identity;  // Of the object that it becomes.
  Field spec;

  JsonObject to_object() const;
};

/// The entries that have a usable name. Their specs are not checked here: each has that done alone,
/// so that a bad one stops no other.
std::vector<Entry> read_entries(const Field& mesh, std::string_view otherwise_namespace);

}  // namespace davit::mesh
