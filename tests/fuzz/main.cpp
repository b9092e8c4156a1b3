// One libFuzzer program for all targets. DAVIT_FUZZ_TARGET names the one to run.

#include <algorithm>
#include <cstdlib>

#include "base/files.hpp"
#include "targets.hpp"

namespace davit::fuzz {
namespace {

Target chosen_target() {
  const std::string name = environment_variable("DAVIT_FUZZ_TARGET");
  const auto found = std::ranges::find(targets(), name, &Target::name);
  if (found != targets().end()) return *found;
  fmt::print(stderr, "DAVIT_FUZZ_TARGET names no target\n");
  std::_Exit(2);
}

}  // namespace
}  // namespace davit::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  static const davit::fuzz::Target target = davit::fuzz::chosen_target();
  target.run({data, size});
  return 0;
}
