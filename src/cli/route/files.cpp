#include "cli/route/files.hpp"

#include <ranges>

#include "cli/terminal.hpp"
#include "dialects/camel/integration.hpp"
#include "dialects/camel/pipe.hpp"

namespace davit::cli {
namespace {

namespace fs = std::filesystem;

/// In order. Kubernetes keeps its own links in a mounted folder, under names that start with dots.
std::set<Path> entries_of(const Path& folder) {
  std::set<Path> entries;
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (!entry.path().filename().string().starts_with('.')) entries.insert(entry.path());
  }
  return entries;
}

bool is_there(const Path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

}  // namespace

Result<> RouteFiles::add(const Path& path) {
  if (std::error_code ignored; fs::is_directory(path, ignored)) {
    for (const Path& entry : entries_of(path)) {
      if (is_one_of(entry.extension().string(), {".yaml", ".yml", ".properties"})) TRY(add(entry));
    }
    return {};
  }
  const std::string extension = path.extension();
  if (extension == ".properties") return add_properties(path);
  if (is_one_of(extension, {".java", ".groovy", ".xml"})) {
    return fail(Fault::unsupported, "{}: the language {} needs the JVM", path.string(),
                extension.substr(1));
  }
  TRY_LET(text, read_text_file(path));
  add_yaml(path, text);
  class_path.push_back(path.parent_path());
  return {};
}

RouteFiles::File& RouteFiles::add_yaml(const std::string& name, std::string_view text) {
  File& file = files_.emplace_back(Problems(), load_yaml(text));
  file.problems.set_file(name);
  for (const auto& [at, message] : file.yaml.errors)
    file.problems.add(Severity::error, at, message);
  for (const Document& document : file.yaml.documents) {
    const Field root(document, file.problems);
    const std::string_view kind = root.view()["kind"].text();
    if (document.json.is_array()) {
      sources_.push_back(root);
    } else if (kind == "Kamelet") {
      kamelets_[root["metadata"]["name"].required_text()] = document.json;
    } else if (kind == "Integration" || kind == "Pipe") {
      integrations_.push_back(root);
    } else {
      root.warn(
          "is passed over, as it is not a list of routes, a Kamelet, an Integration or a Pipe");
    }
  }
  return file;
}

Result<> RouteFiles::add_properties(const Path& file) {
  TRY_LET(text, read_text_file(file));
  for (auto& [key, value] : dsl::parse_properties(text)) properties.values[key] = std::move(value);
  return {};
}

Result<> RouteFiles::add_mounted(const Path& folder, std::string_view kind) {
  for (const Path& file : entries_of(folder)) {
    TRY_LET(content, read_file(file));
    const std::string key = file.filename();
    properties.values[fmt::format("{}:{}/{}", kind, folder.filename().string(), key)] = content;
    if (file.extension() == ".properties") {
      TRY(add_properties(file));
    } else {
      properties.values[key] = std::move(content);
    }
  }
  return {};
}

Result<> RouteFiles::add_home(const Path& folder) {
  for (const auto* name :
       {"application.properties", "conf.d/user.properties", "kamelets", "sources"}) {
    if (is_there(folder / name)) TRY(add(folder / name));
  }
  if (is_there(folder / "environment")) {  // From `davit up`, for variables that hold secrets.
    TRY_LET(text, read_file(folder / "environment"));
    for (auto& [name, value] : dsl::parse_properties(text))
      properties.environment[name] = std::move(value);
  }
  for (const std::string_view kind : {"configmap", "secret"}) {
    for (const auto* purpose : {"conf.d", "resources.d"}) {
      for (const Path& mounted : entries_of(folder / purpose / fmt::format("_{}s", kind))) {
        class_path.push_back(mounted);
        if (purpose == std::string_view("conf.d")) TRY(add_mounted(mounted, kind));
      }
    }
  }
  return {};
}

/// Takes the routes and properties of each. What is given on the command line comes first.
void RouteFiles::add_integrations() {
  const auto find = [this](const camel::Reference& reference) {
    const bool known = reference.kind == "Kamelet" && kamelets_.contains(reference.key.name);
    return known ? View(kamelets_.at(reference.key.name)) : View();
  };
  const camel::Context context{.options = {.camel_image = "none"}, .find = find};
  for (const Field& object : integrations_) {
    const bool is_pipe = object["kind"].text() == "Pipe";
    const Document of_pipe{is_pipe ? camel::integration_of_pipe(object, context) : JsonObject()};
    if (object.problems().error_count() > 0) continue;
    const camel::Integration integration =
        camel::read_integration(is_pipe ? object.embedded(of_pipe) : object, context);
    for (Problem need : integration.routes.needs_jvm) {
      need.severity = Severity::error;
      object.problems().add(std::move(need));
    }
    if (object.problems().error_count() > 0) continue;
    for (const camel::Source& source : integration.routes.sources)
      add_yaml(source.name, source.text);
    for (auto& entry : dsl::parse_properties(lookup(integration.files, "conf.d/user.properties")) |
                           std::views::reverse) {
      properties.values.insert(std::move(entry));
    }
    for (const View variable : View(integration.workload.pod.at("containers"))[0]["env"].items()) {
      if (variable["value"].exists())
        properties.environment.emplace(variable["name"].text(), variable["value"].text());
    }
  }
}

Result<std::string> RouteFiles::resource(std::string_view name) const {
  if (name.starts_with("file:")) return read_text_file(cut(name, ":").after);
  const Path wanted =
      Path(name.starts_with("classpath:") ? cut(name, ":").after : name).relative_path();
  for (const Path& folder : class_path) {
    if (is_there(folder / wanted)) return read_text_file(folder / wanted);
  }
  return fail(Fault::not_found, "the resource {} is neither mounted nor beside the routes",
              quote(wanted.string()));
}

std::optional<dsl::Program> RouteFiles::read() {
  add_integrations();
  const auto find_kamelet = [this](const std::string& name) {
    return kamelets_.contains(name) ? View(kamelets_.at(name)) : View();
  };
  dsl::Program program = dsl::read_program(
      sources_, {properties, find_kamelet, std::bind_front(&RouteFiles::resource, this)});
  Problems all;
  for (const File& file : files_) {
    for (const Problem& problem : file.problems.all()) all.add(problem);
  }
  for (Problem& need : program.needs_jvm) {
    need.severity = Severity::error;
    all.add(std::move(need));
  }
  if (program.routes.empty() && all.error_count() == 0)
    all.add(Severity::error, {}, "there are no routes to run");
  tell_problems(all);
  return all.error_count() == 0 ? std::optional(std::move(program)) : std::nullopt;
}

}  // namespace davit::cli
