#include "diagnosis/inspector.hpp"

namespace davit::diagnosis {

Task<Result<Overview>> overview_of_functions(Runtime& runtime) {
  CO_TRY_LET(namespaces, co_await runtime.namespaces());
  Overview overview;
  for (const Namespace& ns : namespaces) {
    const auto functions = co_await runtime.functions(ns.name);
    if (!functions) {
      overview.notices.push_back(
          fmt::format("Functions in {}: {}", ns.name, functions.error().message));
      continue;
    }
    for (const auto& function : *functions) overview.workloads.push_back(summary_of(function));
  }
  co_return overview;
}

}  // namespace davit::diagnosis
