#include "base/version.hpp"
#include "net/process.hpp"
#include "net/signals.hpp"
#include "watchdog/output.hpp"
#include "watchdog/watchdog.hpp"

namespace davit::watchdog {
namespace {

constexpr std::string_view usage =
    "usage: davit-watchdog [--version | --run-healthcheck]\n"
    "Serves a command over HTTP. It is set up by environment variables, for example:\n"
    "  fprocess='wc -w' port=8080 davit-watchdog\n";

Task<Result<>> serve() {
  CO_TRY_LET(settings, read_settings(net::own_environment()));
  for (const std::string& warning : settings.warnings) say("Warning: " + warning);
  Watchdog watchdog(std::move(settings));
  co_return co_await watchdog.run();
}

int run_option(std::string_view option) {
  if (option.starts_with("--")) option.remove_prefix(1);  // Go's flags take one dash or two.
  if (option == "-run-healthcheck") {
    const std::string folder = environment_variable("TMPDIR");
    return ::access((Path(folder.empty() ? "/tmp" : folder) / ".lock").c_str(), F_OK) == 0 ? 0 : 1;
  }
  const bool known = option == "-version" || option == "-help" || option == "-h";
  write_all(known ? STDOUT_FILENO : STDERR_FILENO,
            option == "-version" ? fmt::format("davit-watchdog {}\n", version()) : usage);
  return known ? 0 : 2;
}

}  // namespace
}  // namespace davit::watchdog

int main(int argc, char** argv) {
  using namespace davit;
  if (argc > 1) return watchdog::run_option(argv[1]);
  net::take_over_signals();
  const auto served = Loop().run(watchdog::serve());
  if (!served) watchdog::say("Error: " + served.error().message);
  return served ? 0 : 1;
}
