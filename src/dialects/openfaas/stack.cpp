#include "dialects/openfaas/stack.hpp"

#include <fnmatch.h>

#include <regex>

#include "base/on_exit.hpp"

namespace davit::openfaas {
namespace {

void assign_all(StringMap& into, const StringMap& entries) {
  for (const auto& [key, value] : entries) into.insert_or_assign(key, value);
}

bool covers(const Origin& origin, Position at) {
  return origin.at == at || origin.key_at == at ||
         std::ranges::any_of(origin.children,
                             [&](const Origin& child) { return covers(child, at); });
}

const Origin& origin_of(View mapping, const Origin& origin, std::string_view key) {
  static const Origin unknown;
  const JsonObject& members = mapping.members();
  const auto index = static_cast<std::size_t>(members.find(key) - members.begin());
  return index < origin.children.size() ? origin.children[index] : unknown;
}

Path resolve(const Path& folder, const std::string& relative) {
  const Path path = (folder / relative).lexically_normal();
  return path.has_filename() ? path : path.parent_path();
}

void check_keys(const Field& root) {
  std::vector<std::string_view> known = {"version", "provider", "configuration", "functions"};
  for (const auto& member : root.view().members()) {
    // As in Compose files, such keys are there to hold anchors.
    const std::string_view key = member.key();
    if (key.starts_with("x-") || key.starts_with('.')) known.push_back(key);
  }
  root.expect_keys(known);
}

void check_format(const Field& root) {
  if (const std::string version = root["version"].text();
      !version.empty() && parse_number(version) != 1.0) {
    root["version"].error("{} is not a known version; use 1.0", quote(version));
  }
  root["provider"].expect_keys({"name", "gateway", "network"});
  if (const std::string name = root["provider"]["name"].text();
      !name.empty() && name != "openfaas") {
    root["provider"]["name"].error("{} is not a known provider; use openfaas", quote(name));
  }
  root["configuration"].expect_keys({"templates", "copy"});
  if (!root["functions"].present()) root["functions"].warn("there are none");
}

StringMap read_environment_file(const Field& name, const StackContext& context) {
  const Path relative = name.required_text();
  if (relative.empty()) return {};
  const auto text = context.read_file(resolve(context.folder, relative));
  if (!text) {
    name.error("{}", text.error().message);
    return {};
  }

  Problems& problems = name.problems();
  problems.set_file((Path(context.file).parent_path() / relative).lexically_normal());
  const OnExit back([&] { problems.set_file(context.file); });
  const YamlFile file = load_yaml(*text);
  for (const SyntaxError& error : file.errors) {
    problems.add(Severity::error, error.at, error.message);
  }
  StringMap variables;
  for (const Document& document : file.documents) {
    const Field root(document, problems);
    if (!View(document.json).members().contains("environment")) {
      root.error("an environment file is YAML, with its variables under \"environment:\"");
    }
    assign_all(variables, root["environment"].text_map());
  }
  return variables;
}

/// An image built from a template has its command in it, so a missing template is no fault.
std::string template_fprocess(const std::string& language, const StackContext& context) {
  if (language.empty() || lowercase(language) == "dockerfile") return {};
  const auto text = context.read_file(context.folder / "template" / language / "template.yml");
  const YamlFile file = load_yaml(text.value_or(""));
  return file.documents.empty() ? "" : View(file.documents.front().json)["fprocess"].string();
}

std::optional<Definition> read_entry(const Field& spec, const StackContext& context) {
  const std::size_t known_errors = spec.problems().error_count();
  const auto written = read_function(spec, Form::stack, {context.otherwise_namespace, spec.key()});
  StringMap from_files;
  for (const Field& name : spec["environment_file"].items()) {
    assign_all(from_files, read_environment_file(name, context));
  }
  const std::string language = spec["lang"].text();
  if (!written || spec.problems().error_count() > known_errors) return std::nullopt;

  Function function = written->function;
  assign_all(function.environment, from_files);
  function.image = with_default_tag(std::move(function.image));
  function.work_dir = resolve(context.folder, function.work_dir);
  if (function.fprocess.empty() && context.read_templates) {
    function.fprocess = template_fprocess(language, context);
  }
  auto complete = define(function);
  if (complete) return std::move(*complete);
  spec["environment_file"].error("{}", complete.error().message);
  return std::nullopt;
}

}  // namespace

Result<NameFilter> name_filter(const std::string& glob, const std::string& regex) {
  constexpr std::size_t longest_name = 253;  // Matching takes stack for each character.
  try {
    return [glob, pattern = std::regex(regex)](const std::string& name) {
      return (glob.empty() || ::fnmatch(glob.c_str(), name.c_str(), 0) == 0) &&
             std::regex_search(name.substr(0, longest_name), pattern);
    };
  } catch (const std::regex_error& error) {
    return fail(Fault::invalid, "{} is not a regular expression: {}", quote(regex), error.what());
  }
}

bool is_stack(View document) {
  const JsonObject& keys = document.members();
  if (keys.contains("kind") || keys.contains("apiVersion")) return false;
  return keys.contains("functions") || document["provider"]["name"].text() == "openfaas";
}

Stack read_stack(const Document& document, std::span<const SyntaxError> unexpanded,
                 const StackContext& context, Problems& problems) {
  const Field root(document, problems);
  const std::size_t known_errors = problems.error_count();
  check_keys(root);
  check_format(root);
  Stack stack{.gateway = root["provider"]["gateway"].text()};
  const bool understood = problems.error_count() == known_errors;

  const Field functions = root["functions"];
  const Origin& origins = origin_of(document.json, document.origin, "functions");
  for (const Field& spec : functions.members()) {
    const Origin& origin = origin_of(functions.view(), origins, spec.key());
    const auto within = [&](const SyntaxError& error) { return covers(origin, error.at); };
    if (!context.wanted(spec.key()) || std::ranges::any_of(unexpanded, within)) continue;
    if (auto definition = read_entry(spec, context); definition && understood) {
      stack.functions.push_back({std::move(*definition), origin.key_at});
    }
  }
  return stack;
}

Function overridden(Function function, const Overrides& overrides) {
  if (!overrides.ns.empty()) function.key.ns = overrides.ns;
  assign_all(function.environment, overrides.environment);
  assign_all(function.labels, overrides.labels);
  assign_all(function.annotations, overrides.annotations);
  for (const std::string& secret : overrides.secrets) {
    if (std::ranges::count(function.secrets, secret) == 0) function.secrets.push_back(secret);
  }
  if (function.constraints.empty()) function.constraints = overrides.constraints;
  function.read_only_root |= overrides.read_only_root;
  return function;
}

std::string with_default_tag(std::string image) {
  // A colon before the last slash belongs to the registry's port.
  if (image.find_first_of(":@", image.rfind('/') + 1) == std::string::npos) image += ":latest";
  return image;
}

}  // namespace davit::openfaas
