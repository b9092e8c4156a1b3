#include "dialects/mesh/topics.hpp"

namespace davit::mesh {

Result<Topic> parse_topic(std::string_view text, bool is_pattern) {
  const auto malformed = [&] {
    return fail(Fault::invalid, "{} is not a topic such as persistent://tenant/namespace/name",
                quote(text));
  };
  const Halves url = cut(text, "://");
  const std::string domain(url.found ? url.before : "persistent");
  if (text.empty() || (domain != "persistent" && domain != "non-persistent")) return malformed();
  if (!url.found && !text.contains('/')) return Topic{domain, "public/default", std::string(text)};

  const Halves tenant = cut(url.found ? url.after : text, "/");
  const Halves ns = cut(tenant.after, "/");
  if (tenant.before.empty() || ns.before.empty() || ns.after.empty()) return malformed();
  if (!url.found && !is_pattern && ns.after.contains('/')) return malformed();
  return Topic{domain, fmt::format("{}/{}", tenant.before, ns.before), std::string(ns.after)};
}

JsonObject inputs_of(View input) {
  JsonObject inputs;
  for (const View topic : input["topics"].items()) inputs[topic.text()] = JsonObject();
  if (const auto pattern = input["topicPattern"].text(); !pattern.empty()) {
    object_at(inputs, pattern)["isRegexPattern"] = true;
  }
  for (const auto& [topic, serde] : input["customSerdeSources"].members()) {
    object_at(inputs, topic)["serdeClassname"] = serde;
  }
  for (const auto& [topic, schema] : input["customSchemaSources"].members()) {
    object_at(inputs, topic)["schemaType"] = schema;
  }
  for (const auto& [topic, settings] : input["sourceSpecs"].members()) {
    JsonObject& known = object_at(inputs, topic);
    for (const auto& [key, value] : View(settings).members()) known[key] = value;
  }
  return inputs;
}

}  // namespace davit::mesh
