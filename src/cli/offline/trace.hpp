#pragma once

#include <cstdint>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

// Traces as CSV: `series,metric,step_seconds`, any other columns, and then `t0,t1,...`.
namespace davit::cli {

struct Series {
  int line = 0;
  Strings labels;  // The cells before the first value.
  std::string metric;
  std::int64_t step_seconds = 0;
  std::vector<std::int64_t> values;
};

struct Trace {
  Strings header;
  std::vector<Series> series;
};

/// Errors start with `file:line:`.
Result<Trace> parse_trace(std::string_view text, std::string_view file);
std::string format_trace(const Trace& trace);

}  // namespace davit::cli
