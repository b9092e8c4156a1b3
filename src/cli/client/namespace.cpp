#include "cli/client/commands.hpp"
#include "cli/client/rest_client.hpp"
#include "cli/terminal.hpp"

namespace davit::cli {
namespace {

struct NamespaceOptions {
  ClientOptions client;
  Format format;
  std::string name;
  Strings labels;
  Strings annotations;

  std::string route() const { return "/system/namespace/" + http::percent_encode(name); }
};

/// `current`, with the flags' labels and annotations, and marked as a namespace for functions.
Result<JsonObject> wanted_namespace(const NamespaceOptions& options, View current) {
  TRY_LET(labels, parse_pairs("--label", options.labels));
  TRY_LET(annotations, parse_pairs("--annotation", options.annotations));
  labels.merge(current["labels"].string_map());
  annotations.merge(current["annotations"].string_map());
  labels["openfaas"] = annotations["openfaas"] = "1";
  return JsonObject{
      {"name", options.name}, {"labels", to_json(labels)}, {"annotations", to_json(annotations)}};
}

Task<Result<>> list_namespaces(const NamespaceOptions& options) {
  CO_TRY_LET(client, RestClient::create(options.client));
  CO_TRY_LET(names, co_await client.get("/system/namespaces"));
  if (options.format.is_json()) co_return print_json(names);
  for (const std::string& name : View(names).strings()) say("{}", name);
  co_return {};
}

Task<Result<>> get_namespace(const NamespaceOptions& options) {
  CO_TRY_LET(client, RestClient::create(options.client));
  CO_TRY_LET(found, co_await client.get(options.route()));
  if (options.format.is_json()) co_return print_json(found);
  Facts facts;
  facts.add("Name", View(found)["name"].text());
  facts.add_map("Labels", View(found)["labels"]);
  facts.add_map("Annotations", View(found)["annotations"]);
  co_return print(facts.text());
}

Task<Result<Exit>> create_namespace(const NamespaceOptions& options) {
  const auto body = wanted_namespace(options, {});
  if (!body) co_return wrong_usage(body.error().message);
  CO_TRY_LET(client, RestClient::create(options.client));
  CO_TRY(co_await client.change("POST", "/system/namespace/", "", *body));
  say("Created namespace {}", options.name);
  co_return Exit::done;
}

Task<Result<Exit>> update_namespace(const NamespaceOptions& options) {
  CO_TRY_LET(client, RestClient::create(options.client));
  CO_TRY_LET(current, co_await client.get(options.route()));
  const auto body = wanted_namespace(options, current);
  if (!body) co_return wrong_usage(body.error().message);
  CO_TRY(co_await client.change("PUT", options.route(), "", *body));
  say("Updated namespace {}", options.name);
  co_return Exit::done;
}

Task<Result<>> remove_namespace(const NamespaceOptions& options) {
  CO_TRY_LET(client, RestClient::create(options.client));
  CO_TRY(co_await client.change("DELETE", options.route(), "", {{"name", options.name}}));
  say("Removed namespace {}", options.name);
  co_return {};
}

}  // namespace

Command namespace_command() {
  auto options = std::make_shared<NamespaceOptions>();
  const Flags gateway = gateway_flags(options->client);
  const Flags format = format_flags(options->format);
  const Flags name = {{"NAME", &options->name, "The namespace", Need::required}};
  const Flags metadata = {
      {"-l,--label", &options->labels, "Set a label, as KEY=VALUE"},
      {"--annotation", &options->annotations, "Set an annotation, as KEY=VALUE"}};
  return {.name = "namespace",
          .aliases = {"ns"},
          .help = "Manage the namespaces that hold functions",
          .subcommands = {{.name = "list",
                           .aliases = {"ls"},
                           .help = "List the namespaces",
                           .flags = format + gateway,
                           .run = run_with(options, list_namespaces)},
                          {.name = "get",
                           .help = "Show a namespace's labels and annotations",
                           .flags = name + format + gateway,
                           .run = run_with(options, get_namespace)},
                          {.name = "create",
                           .help = "Create a namespace for functions",
                           .examples = {"davit namespace create staging --label team=web"},
                           .flags = name + metadata + gateway,
                           .run = run_with(options, create_namespace)},
                          {.name = "update",
                           .help = "Add or change labels and annotations",
                           .flags = name + metadata + gateway,
                           .run = run_with(options, update_namespace)},
                          {.name = "delete",
                           .aliases = {"rm", "remove"},
                           .help = "Remove a namespace, with all that is in it",
                           .flags = name + gateway,
                           .run = run_with(options, remove_namespace)}}};
}

}  // namespace davit::cli
