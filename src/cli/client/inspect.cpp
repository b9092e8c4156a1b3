#include "cli/client/commands.hpp"
#include "cli/client/rest_client.hpp"
#include "cli/client/status_view.hpp"
#include "cli/terminal.hpp"

namespace davit::cli {
namespace {

struct ListOptions {
  ClientOptions client;
  Format format;
  std::string order = "name";
  bool quiet = false;
  bool verbose = false;
};

void sort_statuses(JsonArray& statuses, std::string_view order) {
  std::ranges::sort(statuses, {}, [&](View status) {
    const double calls = order == "invocations" ? status["invocationCount"].number() : 0;
    return std::pair(-calls, status["name"].text());
  });
}

Task<Result<>> list(const ListOptions& options) {
  CO_TRY_LET(client, RestClient::create(options.client));
  CO_TRY_LET(reply, co_await client.get("/system/functions", {{"namespace", options.client.ns}}));
  JsonArray statuses(View(reply).items().begin(), View(reply).items().end());
  sort_statuses(statuses, options.order);
  if (options.format.is_json()) co_return print_json(statuses);
  if (!options.quiet) co_return print(function_table(statuses, options.verbose));
  for (const View status : statuses) say("{}", status["name"].text());
  co_return {};
}

struct DescribeOptions {
  ClientOptions client;
  Format format;
  std::string name;
};

Task<Result<>> describe(const DescribeOptions& options) {
  CO_TRY_LET(client, RestClient::create(options.client));
  const Key key = client.key_of(options.name);
  CO_TRY_LET(status, co_await client.get_function(key, /*with_usage=*/true));
  if (options.format.is_json()) co_return print_json(status);
  co_return print(function_description(status, client.url() + "/function/" + qualified_name(key)));
}

}  // namespace

Command list_command() {
  auto options = std::make_shared<ListOptions>();
  const Flags flags = {
      {"--sort", Choice{&options->order, {"name", "invocations"}}, "The order of the rows"},
      {"-q,--quiet", &options->quiet, "Print only the names"},
      {"-v,--verbose", &options->verbose, "Add images and times"}};
  return {.name = "list",
          .aliases = {"ls"},
          .help = "List functions and their pools",
          .examples = {"davit list -n staging -o json"},
          .flags = flags + format_flags(options->format) + client_flags(options->client),
          .run = run_with(options, list)};
}

Command describe_command() {
  auto options = std::make_shared<DescribeOptions>();
  return {.name = "describe",
          .help = "Show a function, its replicas, and why any are not ready",
          .examples = {"davit describe hello"},
          .flags = Flags{{"NAME", &options->name, "The function", Need::required}} +
                   format_flags(options->format) + client_flags(options->client),
          .run = run_with(options, describe)};
}

}  // namespace davit::cli
