#include "cli/client/commands.hpp"
#include "cli/client/rollout.hpp"
#include "cli/terminal.hpp"

namespace davit::cli {
namespace {

struct ScaleOptions {
  ClientOptions client;
  std::string name;
  std::optional<int> replicas;
  std::string pool;
  bool wait = false;
};

Task<Result<Exit>> scale(const ScaleOptions& options) {
  const int replicas = options.replicas.value_or(-1);
  if (replicas < 0) co_return wrong_usage("give the number of replicas, from 0 up");
  CO_TRY_LET(client, RestClient::create(options.client));
  const Key key = client.key_of(options.name);
  JsonObject body{{"serviceName", key.name}, {"replicas", replicas}};
  set_unless_empty(body, "pool", Json(options.pool));
  CO_TRY_LET(warnings, co_await client.change(
                           "POST", "/system/scale-function/" + http::percent_encode(key.name),
                           key.ns, std::move(body)));
  tell_warnings(warnings);
  say("Scaled {} to {}", qualified_name(key), counted(replicas, "replica"));
  const bool done =
      !options.wait || co_await wait_until_ready(client, {key}, options.client.timeout);
  co_return done ? Exit::done : Exit::failed;
}

}  // namespace

Command scale_command() {
  auto options = std::make_shared<ScaleOptions>();
  const Flags flags = {
      {"NAME", &options->name, "The function", Need::required},
      {"REPLICAS", &options->replicas, "How many; with 0 it sleeps until the next call"},
      {"-r,--replicas", &options->replicas, "The same, as a flag"},
      {"--pool", &options->pool, "Only this pool of the function"},
      {"--wait", &options->wait, "Wait until they are ready"}};
  return {.name = "scale",
          .help = "Set a function's number of replicas",
          .examples = {"davit scale hello 3 --wait"},
          .flags = flags + client_flags(options->client),
          .run = run_with(options, scale)};
}

}  // namespace davit::cli
