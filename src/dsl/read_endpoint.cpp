// Endpoints, and the Kamelets that some of them stand for.

#include "dsl/reader.hpp"

namespace davit::dsl {
namespace {

constexpr int max_kamelet_depth = 8;
constexpr std::size_t max_uses = 2000;
constexpr std::size_t max_template_bytes = std::size_t{4} << 20U;

Endpoint link_named(std::string name, Role role) {
  return *to_endpoint({"direct", std::move(name)}, role, {});
}

struct KameletUse {
  std::string name;
  std::string id;
  View spec;
  bool built_in = false;
};

/// The URI's parameters come before the properties of this use, of all uses, and the defaults.
StringMap parameters_of(const Reader& reader, const Field& field, const Uri& uri,
                        const KameletUse& use) {
  const Properties& properties = reader.surroundings.properties;
  const JsonObject& defined = use.spec["definition"]["properties"].members();
  StringMap parameters;
  for (const auto& [name, value] : uri.parameters) {
    if (!value.starts_with("{{?")) parameters[camel_case(name)] = parameters[name] = value;
  }
  for (const std::string& prefix : {fmt::format("camel.kamelet.{}.{}.", use.name, use.id),
                                    fmt::format("camel.kamelet.{}.", use.name)}) {
    for (auto entry = properties.values.lower_bound(prefix);
         entry != properties.values.end() && entry->first.starts_with(prefix); ++entry) {
      const std::string name = entry->first.substr(prefix.size());
      // With a dot, it may be a parameter of another use.
      if (name.contains('.') && !defined.contains(name)) continue;
      for (const std::string& spelling : {name, camel_case(name)})
        parameters.emplace(spelling, entry->second);
    }
    for (const auto& each : defined) {
      const std::string name(each.key());
      if (const auto value = properties.variable(prefix + name)) parameters.emplace(name, *value);
    }
  }
  for (const auto& [name, value] : parameters) {
    if (use.built_in && !defined.contains(camel_case(name))) {
      reader.needs_jvm(field, fmt::format("the parameter {} of {}", quote(name), use.name));
    }
  }
  for (const auto& [name, definition] : defined) {
    const View otherwise = View(definition)["default"];
    if (otherwise.exists()) parameters.emplace(name, Value(otherwise.json()).text());
  }
  for (const std::string& name : use.spec["definition"]["required"].strings()) {
    if (parameters.contains(name)) continue;
    // A mounted file may yet give it.
    field.problems().add(
        field.problem(properties.complete ? Severity::error : Severity::warning,
                      fmt::format("the Kamelet {} needs the parameter {}", use.name, name)));
    parameters[name] = fmt::format("{{{{{}{}}}}}", properties.complete ? "?" : "", name);
  }
  parameters.emplace("templateId", use.name);
  parameters.emplace("routeId", use.id);
  return parameters;
}

/// What is wrong in the template is told at the place where it is used.
void add_route(const Reader& outer, const Field& field, const KameletUse& use,
               Reader::Instance instance) {
  Program& program = outer.program;
  const std::size_t known_needs = program.needs_jvm.size();
  const std::size_t known_jq = program.jq_programs.size();
  const Reader reader(program, outer.surroundings, std::move(instance));
  Problems problems;
  const Field whole(use.spec["template"].json(), problems);
  reader.allow(whole, {"from", "route"});
  reader.allow(whole["route"], {"from"});
  Route route =
      read_from(reader, whole["route"].present() ? whole["route"]["from"] : whole["from"]);
  const bool is_called = route.from == link_named(reader.instance.link, Role::consumer);
  if (is_called != (reader.instance.role == Role::producer) && problems.error_count() == 0) {
    field.error("the Kamelet {} is {} source", use.name, is_called ? "not a" : "a");
  }
  route.id = use.id;
  route.error_handler.enabled = false;  // Its failures are those of the step that uses it.
  program.routes.push_back(std::move(route));

  const auto relocate = [&](Problem& problem) {
    problem = field.problem(problem.severity,
                            fmt::format("in the Kamelet {}: {}", use.name, problem.message));
  };
  for (Problem& need : std::span(program.needs_jvm).subspan(known_needs)) relocate(need);
  for (auto& [text, place] : std::span(program.jq_programs).subspan(known_jq)) relocate(place);
  for (Problem problem : problems.all()) {
    relocate(problem);
    field.problems().add(std::move(problem));
  }
}

Endpoint use_kamelet(const Reader& reader, const Field& field, const Uri& uri, Role role) {
  const Reader::Instance& outer = reader.instance;
  if (outer.depth > 0 && uri.path == (role == Role::consumer ? "source" : "sink")) {
    return link_named(outer.link, role);
  }
  const auto [name, id, has_id] = cut(uri.path, "/");
  const std::size_t number = ++reader.program.kamelet_uses;
  KameletUse use{std::string(uri.find("templateId").value_or(name)), std::string(id)};
  if (use.id.empty()) use.id = fmt::format("{}-{}", use.name, number);
  const View own = reader.surroundings.kamelets ? reader.surroundings.kamelets(use.name) : View();
  use.built_in = built_in_kamelet(use.name).exists() && (!own.exists() || is_bundled(own));
  use.spec = (use.built_in ? built_in_kamelet(use.name) : own)["spec"];

  if (!use.spec["template"].exists()) {
    reader.needs_jvm(
        field, fmt::format("the Kamelet {}, which {},", quote(use.name),
                           own.exists() ? "has no template" : "is neither yours nor built in"));
  } else if (uri.find("kameletVersion") || uri.find("kameletNamespace")) {
    reader.needs_jvm(field, "a Kamelet of another version or namespace");
  } else if (outer.depth >= max_kamelet_depth || number > max_uses ||
             reader.program.kamelet_bytes > max_template_bytes) {
    field.error(
        "Kamelets are nested more than {} deep, used more than {} times, or add up to over {}",
        max_kamelet_depth, max_uses, format_bytes(max_template_bytes));
  } else {
    reader.program.kamelet_bytes += davit::to_string(use.spec.json()).size();
    Uri given = uri;
    std::erase_if(given.parameters, [](const auto& each) { return each.first == "templateId"; });
    const std::string link = fmt::format("kamelet/{}/{}", use.name, number);
    add_route(reader, field, use,
              {parameters_of(reader, field, given, use), link, role, outer.depth + 1});
    return link_named(link, role);
  }
  return {};
}

}  // namespace

Endpoint read_endpoint(const Reader& reader, const Field& field, const Uri& uri, Role role) {
  if (uri.scheme.empty()) return {};
  if (reader.is_unresolved(uri.scheme)) {
    field.warn("its component is known only at the start, which fails if that one needs the JVM");
    return {};
  }
  if (uri.scheme == "kamelet") return use_kamelet(reader, field, uri, role);
  return reader.take(field, to_endpoint(uri, role, reader.surroundings.properties));
}

}  // namespace davit::dsl
