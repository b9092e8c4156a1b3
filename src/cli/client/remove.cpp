#include "cli/client/commands.hpp"
#include "cli/client/rest_client.hpp"
#include "cli/terminal.hpp"

namespace davit::cli {
namespace {

struct RemoveOptions {
  ClientOptions client;
  Selection selection;
  Strings names;
};

Task<Exit> remove_each(RestClient& client, std::vector<Key> keys) {
  Exit outcome = Exit::done;
  for (const Key& key : keys) {
    const auto warnings =
        co_await client.change("DELETE", "/system/functions", key.ns, {{"functionName", key.name}});
    if (warnings) {
      tell_warnings(*warnings);
      say("Removed {}", qualified_name(key));
    } else {
      tell("error: cannot remove {}: {}", qualified_name(key), warnings.error().message);
      outcome = Exit::failed;
    }
  }
  co_return outcome;
}

Task<Result<Exit>> remove_named(const RemoveOptions& options) {
  CO_TRY_LET(client, RestClient::create(options.client));
  std::vector<Key> keys;
  keys.reserve(options.names.size());
  for (const std::string& name : options.names) keys.push_back(client.key_of(name));
  co_return co_await remove_each(client, std::move(keys));
}

Task<Result<Exit>> remove_listed(const RemoveOptions& options) {
  if (stack_paths(options.client).empty()) {
    co_return wrong_usage("there is no stack.yaml here; name the functions, or give -f FILE");
  }
  CO_TRY_LET(inputs, read_selection(options.client, options.selection, {.image_optional = true}));
  CO_TRY_LET(client, RestClient::create(options.client, inputs));
  std::vector<Key> keys;
  keys.reserve(inputs.functions.size());
  for (const openfaas::Definition& definition : inputs.functions) {
    keys.push_back(overridden(definition.function, {.ns = options.client.ns}).key);
  }
  const Exit outcome = co_await remove_each(client, std::move(keys));
  co_return inputs.problems.error_count() > 0 ? Exit::failed : outcome;
}

Task<Result<Exit>> remove_functions(const RemoveOptions& options) {
  return options.names.empty() ? remove_listed(options) : remove_named(options);
}

}  // namespace

Command remove_command() {
  auto options = std::make_shared<RemoveOptions>();
  return {.name = "remove",
          .aliases = {"rm", "delete"},
          .help = "Remove functions",
          .examples = {"davit remove hello", "davit remove -f stack.yml"},
          .flags = Flags{{"NAME", &options->names, "The functions, if not those in the files"}} +
                   client_flags(options->client) + selection_flags(options->selection),
          .run = run_with(options, remove_functions)};
}

}  // namespace davit::cli
