#include "base/version.hpp"

#include "cli/client/commands.hpp"
#include "cli/client/rest_client.hpp"
#include "cli/terminal.hpp"

namespace davit::cli {
namespace {

struct VersionOptions {
  ClientOptions client{.timeout = 5s};
  Format format;
  bool client_only = false;
};

Task<Result<Json>> server_info(const ClientOptions& options) {
  CO_TRY_LET(client, RestClient::create(options));
  co_return co_await client.get("/system/info");
}

Task<Result<>> print_versions(const VersionOptions& options) {
  if (options.client_only) co_return print(fmt::format("{}\n", version()));
  // The client's version is worth having where there is no server.
  const auto info = co_await server_info(options.client);
  if (!info) tell("warning: the server's version is unknown: {}", info.error().message);

  if (options.format.is_json()) {
    JsonObject versions{{"client", {{"release", version()}, {"sha", commit()}}}};
    if (info) versions["server"] = *info;
    co_return print_json(versions);
  }
  Facts facts;
  facts.add("Client", fmt::format("davit {} ({})", version(), commit()));
  if (info) {
    const View server = *info;
    facts.add("Server",
              fmt::format("{} {} ({})", server["provider"]["provider"].text(),
                          server["version"]["release"].text(), server["version"]["sha"].text()));
    facts.add("Runs on", server["provider"]["orchestration"].text());
  }
  co_return print(facts.text());
}

}  // namespace

Command version_command() {
  auto options = std::make_shared<VersionOptions>();
  return {.name = "version",
          .help = "Print the versions of this program and of the server",
          .examples = {"davit version", "davit version --short-version"},
          .flags = Flags{{"--short-version", &options->client_only, "Only this program's number"}} +
                   format_flags(options->format) + gateway_flags(options->client),
          .run = run_with(options, print_versions)};
}

}  // namespace davit::cli
