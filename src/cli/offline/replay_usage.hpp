#pragma once

#include "base/json.hpp"
#include "base/time.hpp"
#include "cli/offline/trace.hpp"
#include "rightsizing/advice/advice.hpp"

// The part of `davit replay` for traces of CPU and memory.
namespace davit::cli {

bool is_usage(const Series& series);
Result<> check_usage(const Series& series, Duration hold);

struct UsageScores {
  JsonObject json;
  std::string table;
};

/// Scores both policies, and leaves the advice of `chosen` in place of the use.
UsageScores replay_usage(Trace& trace, Duration hold, rightsizing::Policy chosen);

}  // namespace davit::cli
