#include "dialects/crds.hpp"

#include "cli/offline/commands.hpp"
#include "cli/terminal.hpp"

namespace davit::cli {
namespace {

Result<> print_crds(const std::string& wanted) {
  for (const CrdGroup& group : crd_groups()) {
    if (!wanted.empty() && group.name != wanted) continue;
    TRY(print_manifests(crds_in(group)));
  }
  return {};
}

}  // namespace

Command crds_command() {
  auto wanted = std::make_shared<std::string>();
  Strings names;
  for (const CrdGroup& group : crd_groups()) names.emplace_back(group.name);
  return {.name = "crds",
          .help = "Print Davit's custom resource definitions",
          .examples = {"davit crds | kubectl apply --server-side -f -"},
          .flags = {{"GROUP", Choice{wanted.get(), names}, "Only those of: " + join(names, ", ")}},
          .run = run_with(wanted, print_crds)};
}

}  // namespace davit::cli
