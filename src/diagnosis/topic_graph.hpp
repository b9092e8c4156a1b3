#pragma once

#include <set>

#include "base/json.hpp"

namespace davit::diagnosis {

/// How messages flow between Pulsar topics and the components that read and write them.
struct TopicGraph {
  struct Vertex {
    std::string id;
    std::string label;
    std::string kind;  // topic, pattern, Source, Function or Sink.
    auto operator<=>(const Vertex&) const = default;
  };

  std::set<Vertex> vertices;
  std::set<std::pair<std::string, std::string>> edges;
};

/// Objects that are no Function Mesh component are passed over.
TopicGraph topic_graph_of(std::span<const View> objects);

}  // namespace davit::diagnosis
