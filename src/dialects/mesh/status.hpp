#pragma once

#include "dialects/mesh/entries.hpp"
#include "workload/live.hpp"

// Function Mesh's conditions are a map, whose values have no field for a message. So that they read
// the same under upstream's CRDs, the ones that Davit adds have their message as `condition`.
namespace davit::mesh {

struct ComponentState {
  Kind kind;
  LiveWorkload live;
  std::string stall;  // Why the latest spec is not being run.
  Strings warnings;
  bool has_service = false;
  std::optional<bool> has_autoscaler;  // These two are set if one is wanted.
  std::optional<bool> has_vertical_autoscaler;
  std::optional<std::string> backlog_trouble;  // Set if the backlog is followed.
  std::string pending_change;
  std::string global_config_revision;
  std::string namespace_config_revision;
};

JsonObject to_component_status(const ComponentState& state, View object);

struct Obstacle {
  std::string message;      // Empty if there is none.
  bool needs_edit = false;  // Waiting will not do.
};

/// Why a Function, Sink or Source is not ready.
Obstacle obstacle_of(View object);

struct EntryState {
  Kind kind;
  std::string name;
  Obstacle obstacle;
};

/// `problem` is about the mesh itself. Upstream's CRD would drop a message, so one is `wanted` only
/// under Davit's.
JsonObject to_mesh_status(std::span<const EntryState> entries, std::string_view problem,
                          View object, bool message_wanted);

}  // namespace davit::mesh
