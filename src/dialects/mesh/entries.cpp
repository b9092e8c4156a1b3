#include "dialects/mesh/entries.hpp"

#include <set>

#include "dialects/mesh/checks.hpp"

namespace davit::mesh {
namespace {

/// Nothing else is handed down, or a GitOps tool would take the entries' objects for its own.
StringMap inherited(StringMap annotations) {
  std::erase_if(annotations, [](const auto& entry) {
    return !entry.first.starts_with("davit.dev/") && entry.first != "com.openfaas.profile" &&
           entry.first != pause_annotation && entry.first != cleanup_annotation;
  });
  return annotations;
}

}  // namespace

JsonObject Entry::to_object() const {
  JsonObject metadata{{"name", identity.key.name}, {"namespace", identity.key.ns}};
  set_unless_empty(metadata, "annotations", to_json(identity.annotations));
  return {{"apiVersion", api_version},
          {"kind", identity.kind.name},
          {"metadata", std::move(metadata)},
          {"spec", spec.view().json()}};
}

std::vector<Entry> read_entries(const Field& mesh, std::string_view otherwise_namespace) {
  const Field metadata = mesh["metadata"];
  const std::string ns(metadata["namespace"].view().text(otherwise_namespace));
  const StringMap annotations = inherited(metadata["annotations"].text_map());
  mesh["spec"].expect_keys({function_kind.plural, sink_kind.plural, source_kind.plural});

  std::vector<Entry> entries;
  for (const Kind& kind : kinds) {
    std::set<std::string> names;
    for (const Field& spec : mesh["spec"][kind.plural].items()) {
      const std::size_t known_errors = mesh.problems().error_count();
      const std::string name = spec["name"].required_text();
      if (name.empty()) continue;
      const Key key{ns, fmt::format("{}-{}", metadata["name"].text(), name)};
      check_name(spec["name"], kind, key.name);
      if (!names.insert(name).second)
        spec["name"].error("two {} are named {}", kind.plural, quote(name));
      if (mesh.problems().error_count() > known_errors) continue;

      StringMap own = annotations;  // The entry's own word counts for more than the mesh's.
      std::erase_if(own, [&](const auto& entry) {
        return entry.first.starts_with("davit.dev/") &&
               spec.view()["pod"]["annotations"][entry.first].exists();
      });
      if (kind == source_kind) own.erase(std::string(backlog_annotation));
      entries.push_back({name, {.kind = kind, .key = key, .annotations = std::move(own)}, spec});
    }
  }
  return entries;
}

}  // namespace davit::mesh
