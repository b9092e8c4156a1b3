#pragma once

#include "cli/inputs.hpp"
#include "runtime/local/local_runtime.hpp"

namespace davit::cli {

/// The files that `davit up` was given.
struct LocalFiles {
  Strings paths;
  Path state_folder;
  std::string default_namespace;
  std::string gateway_url;

  Path integrations_folder() const { return state_folder / "integrations"; }
  /// Each Integration is installed, and is among the functions.
  Inputs read() const;
};

/// One bad object does not stop the others. Tells of all problems, and gives the functions that
/// run.
Task<std::vector<Key>> deploy_all(local::LocalRuntime& runtime, Inputs inputs);

}  // namespace davit::cli
