#include "diagnosis/topic_graph.hpp"

#include "base/pattern.hpp"
#include "dialects/mesh/component.hpp"
#include "dialects/mesh/topics.hpp"
#include "kube/object.hpp"

namespace davit::diagnosis {
namespace {

/// All spellings of one topic get one id.
std::string add_topic(TopicGraph& graph, std::string_view text, bool is_pattern) {
  const auto topic = mesh::parse_topic(text, is_pattern);
  std::string id =
      topic ? fmt::format("{}://{}/{}", topic->domain, topic->ns, topic->name) : std::string(text);
  graph.vertices.insert({id, topic ? topic->name : id, is_pattern ? "pattern" : "topic"});
  return id;
}

void add_component(TopicGraph& graph, View object) {
  const std::string kind = object["kind"].string();
  const std::string name = kube::key_of(object).name;
  const std::string id = fmt::format("{} {}", kind, name);
  const std::string owner = kube::controller_of(object)["name"].string() + '-';
  graph.vertices.insert({id, name.starts_with(owner) ? name.substr(owner.size()) : name, kind});
  for (const auto& [text, settings] : mesh::inputs_of(object["spec"]["input"])) {
    graph.edges.emplace(add_topic(graph, text, View(settings)["isRegexPattern"].flag()), id);
  }
  for (const View topic : {object["spec"]["output"]["topic"], object["spec"]["deadLetterTopic"]}) {
    if (!topic.text().empty()) graph.edges.emplace(id, add_topic(graph, topic.text(), false));
  }
}

void feed_pattern(TopicGraph& graph, const std::string& id) {
  const auto pattern = Pattern::compile(id);
  if (!pattern) return;
  for (const TopicGraph::Vertex& other : graph.vertices) {
    if (other.kind == "topic" && other.id != id && pattern->matches(other.id).value_or(false)) {
      graph.edges.emplace(other.id, id);
    }
  }
}

}  // namespace

TopicGraph topic_graph_of(std::span<const View> objects) {
  TopicGraph graph;
  for (const View object : objects) {
    if (object["apiVersion"].text() == mesh::api_version &&
        object["kind"].text() != "FunctionMesh") {
      add_component(graph, object);
    }
  }
  for (const TopicGraph::Vertex& vertex : graph.vertices) {
    if (vertex.kind == "pattern") feed_pattern(graph, vertex.id);
  }
  return graph;
}

}  // namespace davit::diagnosis
