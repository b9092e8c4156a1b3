#include "cli/client/commands.hpp"
#include "cli/client/log_format.hpp"
#include "cli/client/rest_client.hpp"
#include "cli/terminal.hpp"

namespace davit::cli {
namespace {

struct LogsOptions {
  ClientOptions client;
  std::string name;
  std::string pool;
  std::optional<Duration> since;
  std::string since_time;
  std::optional<int> lines;
  bool follow = true;
  LogFormat format;
  bool json = false;
};

Result<std::string> since_of(const LogsOptions& options) {
  if (options.since_time.empty()) {
    return options.since ? format_timestamp(WallClock::now() - *options.since, 9) : "";
  }
  if (options.since) return fail(Fault::invalid, "give --since or --since-time, not both");
  if (parse_timestamp(options.since_time)) return options.since_time;
  return fail(Fault::invalid, "--since-time: {} is not a time such as 2026-01-31T12:00:00Z",
              quote(options.since_time));
}

Task<Result<>> print_entries(http::LineReader lines, LogFormat format) {
  while (true) {
    const auto line = co_await lines.next(never);
    if (!line) co_return fail_while("the logs broke off", line.error());
    if (line->empty()) co_return {};
    if (trim(*line).empty()) continue;
    CO_TRY_LET(entry, parse_json(*line));
    CO_TRY(print(format_log_entry(entry, format) + "\n"));
  }
}

Task<Result<Exit>> logs(const LogsOptions& options) {
  const auto since = since_of(options);
  if (!since) co_return wrong_usage(since.error().message);
  CO_TRY_LET(client, RestClient::create(options.client));
  const Key key = client.key_of(options.name);
  const StringMap query = {{"name", key.name},
                           {"namespace", key.ns},
                           {"pool", options.pool},
                           {"since", *since},
                           {"tail", std::to_string(options.lines.value_or(-1))},
                           {"follow", options.follow ? "true" : "false"}};
  CO_TRY_LET(connection, co_await client.stream(http::with_query("/system/logs", query)));
  LogFormat format = options.format;
  if (options.json) format.style = "json";
  CO_TRY(co_await print_entries(http::LineReader(std::move(connection)), format));
  co_return Exit::done;
}

}  // namespace

Command logs_command() {
  auto options = std::make_shared<LogsOptions>();
  LogFormat& format = options->format;
  const Flags flags = {
      {"NAME", &options->name, "The function", Need::required},
      {"-t,--tail,--follow", &options->follow, "Go on printing new lines"},
      {"--lines", &options->lines, "Start this many lines from the end of each replica's log"},
      {"--since", &options->since, "Start this long ago (default 5m, unless --lines is given)"},
      {"--since-time", &options->since_time, "Start at this time, in RFC 3339"},
      {"--pool", &options->pool, "Only the replicas of this pool"},
      {"-o,--output", Choice{&format.style, {"plain", "keyvalue", "json"}}, "The form of a line"},
      {"-j,--json", &options->json, "The same as -o json"},
      {"--time-format", &format.time_layout, "A layout of Go's, or \"\" for no time"},
      {"--name", &format.with_name, "Show the function's name"},
      {"--instance", &format.with_instance, "Show the replica's name"}};
  return {.name = "logs",
          .help = "Print a function's logs",
          .examples = {"davit logs hello --instance", "davit logs hello --tail=false --lines 20"},
          .flags = flags + client_flags(options->client),
          .run = run_with(options, logs)};
}

}  // namespace davit::cli
