#include "cli/client/commands.hpp"
#include "cli/command.hpp"
#include "cli/completion.hpp"
#include "cli/diagnosis/commands.hpp"
#include "cli/offline/commands.hpp"
#include "cli/route/commands.hpp"
#include "cli/server/commands.hpp"
#include "cli/sizing/commands.hpp"

namespace davit::cli {
namespace {

Command program() {
  return {.name = "davit",
          .help = "Davit runs serverless functions, on Kubernetes or on one machine.",
          .examples = {"davit up examples/hello", "davit deploy --help"},
          .subcommands = {
              // On a server.
              up_command(),
              serve_command(),
              import_command(),
              route_command(),

              // Through a kubeconfig.
              explain_command(),
              diff_command(),
              doctor_command(),
              rightsize_command(),

              // Through a server's REST API.
              deploy_command(),
              list_command(),
              describe_command(),
              invoke_command(),
              logs_command(),
              scale_command(),
              queue_command(),
              remove_command(),
              secret_command(),
              namespace_command(),
              login_command(),
              logout_command(),
              version_command(),

              // Offline.
              new_command(),
              check_command(),
              render_command(),
              crds_command(),
              replay_command(),
              completion_command(program),
          }};
}

[[noreturn]] void give_up_for_lack_of_memory() {
  std::ignore = std::fputs("error: out of memory\n", stderr);
  std::_Exit(std::to_underlying(Exit::failed));
}

}  // namespace
}  // namespace davit::cli

int main(int argc, char** argv) {
  using namespace davit;
  std::set_new_handler(cli::give_up_for_lack_of_memory);
  return std::to_underlying(cli::run_command_line(cli::program(), Strings(argv + 1, argv + argc)));
}
