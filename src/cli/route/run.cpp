#include "base/log.hpp"
#include "cli/route/commands.hpp"
#include "cli/route/files.hpp"
#include "net/process.hpp"
#include "net/signals.hpp"
#include "routes/service.hpp"

namespace davit::cli {
namespace {

struct RunOptions {
  Strings paths;
  Strings properties;
  Strings property_files;
  Path home;
  std::string listen;
  std::string health_listen;
  std::string gateway;
  std::string log_format = "text";
  std::string log_level = "INFO";
  bool once = false;
};

Result<> gather(RouteFiles& files, const RunOptions& options) {
  files.properties.environment = net::own_environment();
  if (!options.home.empty()) TRY(files.add_home(options.home));
  for (const std::string& path : options.paths) TRY(files.add(path));
  for (const std::string& path : options.property_files) TRY(files.add_properties(path));
  for (const std::string& entry : options.properties) {
    const auto [key, value, found] = cut(entry, "=");
    files.properties.values[std::string(trim(key))] = value;
  }
  if (!options.gateway.empty())
    files.properties.values["camel.component.function.gateway"] = options.gateway;
  std::ranges::copy(split(environment_variable("CLASSPATH"), ':'),
                    std::back_inserter(files.class_path));
  files.class_path.emplace_back(".");
  return {};
}

Result<routes::Addresses> addresses_of(const RunOptions& options, const dsl::Settings& settings) {
  const std::string by_property =
      fmt::format("{}:{}", settings.host.empty() ? "127.0.0.1" : settings.host,
                  settings.port.empty() ? "8080" : settings.port);
  TRY_LET(routes, net::parse_address(options.listen.empty() ? by_property : options.listen));
  if (options.health_listen.empty()) return routes::Addresses{routes};
  TRY_LET(health, net::parse_address(options.health_listen));
  return routes::Addresses{routes, health};
}

Task<> stop_on_signal() {
  co_await net::stop_signal();
  log::info("stopping: finishing the exchanges under way");
}

Task<Result<Exit>> run(const RunOptions& options) {
  if (options.paths.empty() && options.home.empty()) co_return wrong_usage("name a file of routes");
  const auto level = dsl::level_named(options.log_level);
  if (!level)
    co_return wrong_usage(
        fmt::format("--log-level is one of {}", fmt::join(dsl::level_names, ", ")));
  for (const std::string& entry : options.properties) {
    if (!entry.contains('='))
      co_return wrong_usage(fmt::format("-p: {} is not KEY=VALUE", quote(entry)));
  }
  net::take_over_signals();
  net::raise_descriptor_limit();
  RouteFiles files;
  CO_TRY(gather(files, options));
  auto program = files.read();
  if (!program) co_return Exit::failed;
  CO_TRY_LET(settings, dsl::read_settings(files.properties));
  CO_TRY_LET(addresses, addresses_of(options, settings));

  using Format = routes::Journal::Format;
  routes::Journal journal(STDOUT_FILENO, options.log_format == "json" ? Format::json : Format::text,
                          *level);
  routes::Engine engine(std::move(*program), std::move(files.properties), journal, options.once);
  CO_TRY(engine.prepare());
  CO_TRY(co_await routes::serve(engine, settings, addresses, stop_on_signal()));
  co_return options.once&& engine.failures() > 0 ? Exit::failed : Exit::done;
}

Command run_command() {
  auto options = std::make_shared<RunOptions>();
  return {
      .name = "run",
      .help = "Run Camel YAML routes here, with no JVM",
      .examples = {"davit route run examples/routes/greeter.yaml -p greeting=Hello",
                   "davit route run integration.yaml my-source.kamelet.yaml"},
      .flags = {{"FILE", &options->paths,
                 "Routes, Kamelets, Integrations, Pipes, properties or folders"},
                {"-p,--property", &options->properties, "KEY=VALUE, for placeholders"},
                {"--properties", &options->property_files, "A file of those"},
                {"--home", &options->home, "A folder that is laid out as /etc/camel is in a pod"},
                {"--listen", &options->listen,
                 "Address for HTTP routes; 127.0.0.1:8080 by default"},
                {"--health-listen", &options->health_listen,
                 "Address for health and metrics; none by default"},
                {"-g,--gateway", &options->gateway,
                 "Where function: endpoints go; http://127.0.0.1:8080 by default"},
                {"--once", &options->once,
                 "Fire each timer now and then stop; fail if an exchange does"},
                {"--log-format", Choice{&options->log_format, {"text", "json"}},
                 "Of what routes log"},
                {"--log-level", &options->log_level, "The least that is logged"}},
      .run = run_with(options, run)};
}

}  // namespace

Command route_command() {
  return {.name = "route",
          .help = "Work with Camel routes",
          .examples = {"davit route run routes.yaml"},
          .subcommands = {run_command()}};
}

}  // namespace davit::cli
