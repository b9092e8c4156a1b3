#include "scaling/replay.hpp"

#include "cli/offline/commands.hpp"
#include "cli/offline/gzip.hpp"
#include "cli/offline/replay_usage.hpp"
#include "cli/offline/trace.hpp"
#include "cli/terminal.hpp"

namespace davit::cli {
namespace {

using scaling::KeepAliveScore;

constexpr std::size_t max_trace_bytes = std::size_t{256} << 20U;
constexpr int baseline_minutes = 10;
constexpr Duration usual_hold = 1h;

struct ReplayOptions {
  Path trace;
  Path decisions;
  std::optional<Duration> hold;
  std::string policy = "davit";
  std::string format = "table";
};

struct Scores {
  std::size_t functions = 0;
  KeepAliveScore learned;
  KeepAliveScore fixed;
};

Result<> check_is_calls_by_minute(const Series& series) {
  if (series.step_seconds != 60) {
    return fail(Fault::unsupported, "a step of {} seconds is not supported; count calls by minute",
                series.step_seconds);
  }
  return {};
}

Result<> check_series(const Series& series, const Series& first, Duration hold) {
  if (!is_usage(series) && series.metric != "invocations") {
    return fail(Fault::unsupported,
                "the metric {} is not supported; use invocations, cpu_millicores or memory_mib",
                quote(series.metric));
  }
  if (is_usage(series) != is_usage(first)) {
    return fail(Fault::invalid, "a trace holds calls or usage, but not both");
  }
  return is_usage(series) ? check_usage(series, hold) : check_is_calls_by_minute(series);
}

Result<Trace> load_trace(const Path& path, Duration hold) {
  TRY_LET(bytes, read_maybe_gzipped(path, max_trace_bytes));
  const auto text = decode_text(bytes);
  if (!text) return fail_while("cannot read " + path.string(), text.error());
  TRY_LET(trace, parse_trace(*text, path.string()));
  for (const Series& series : trace.series) {
    if (const auto checked = check_series(series, trace.series.front(), hold); !checked) {
      return fail_while(fmt::format("{}:{}", path.string(), series.line), checked.error());
    }
  }
  return std::move(trace);
}

/// Scores both policies, and leaves the learned one's decisions in place of the calls.
Scores decide(Trace& trace) {
  Scores scores{.functions = trace.series.size()};
  for (Series& series : trace.series) {
    std::vector<std::int64_t>& calls = series.values;
    const std::vector<bool> warm = scaling::keep_alive_decisions(calls);
    scores.learned += scaling::score(calls, warm);
    scores.fixed += scaling::score(calls, scaling::fixed_decisions(calls, baseline_minutes));
    calls.assign(warm.begin(), warm.end());
  }
  return scores;
}

double ratio(std::int64_t part, std::int64_t whole) {
  return whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole);
}

JsonObject score_json(const KeepAliveScore& score) {
  return {{"coldCalls", score.cold_calls},
          {"coldPercent", 100 * ratio(score.cold_calls, score.calls)},
          {"idleMinutes", score.idle_minutes},
          {"starts", score.starts}};
}

Strings score_row(std::string policy, const KeepAliveScore& score, const KeepAliveScore& fixed) {
  return {std::move(policy),
          fmt::format("{} ({:.3f}%)", score.cold_calls, 100 * ratio(score.cold_calls, score.calls)),
          fmt::format("{} ({:.2f}x)", score.idle_minutes,
                      ratio(score.idle_minutes, fixed.idle_minutes)),
          fmt::format("{} ({:.2f}x)", score.starts, ratio(score.starts, fixed.starts))};
}

Result<> print_scores(const Scores& scores, std::string_view format) {
  if (format == "json") {
    return print_json(JsonObject{{"functions", scores.functions},
                                 {"calls", scores.learned.calls},
                                 {"learned", score_json(scores.learned)},
                                 {"fixed", score_json(scores.fixed)}});
  }
  say("{}, {} scored", counted(scores.functions, "function"),
      counted(scores.learned.calls, "call"));
  return print(format_table(
      {{"POLICY", "COLD CALLS", "IDLE MINUTES", "STARTS"},
       score_row("learned", scores.learned, scores.fixed),
       score_row(fmt::format("fixed {}m", baseline_minutes), scores.fixed, scores.fixed)}));
}

Result<> write_decisions(const Trace& trace, const Path& path) {
  return path.empty() ? Result<>() : write_maybe_gzipped(path, format_trace(trace));
}

Result<Exit> replay(const ReplayOptions& options) {
  if (std::error_code ignored;
      std::filesystem::equivalent(options.trace, options.decisions, ignored)) {
    return wrong_usage("--decisions would overwrite the trace");
  }
  const Duration hold = options.hold.value_or(usual_hold);
  TRY_LET(trace, load_trace(options.trace, hold));
  if (is_usage(trace.series.front())) {
    const UsageScores scores =
        replay_usage(trace, hold, *rightsizing::policy_named(options.policy));
    TRY(write_decisions(trace, options.decisions));
    TRY(options.format == "json" ? print_json(scores.json) : print(scores.table));
    return Exit::done;
  }
  if (options.hold) tell("warning: --hold has no effect on a trace of calls");
  const Scores scores = decide(trace);
  TRY(write_decisions(trace, options.decisions));
  TRY(print_scores(scores, options.format));
  return Exit::done;
}

}  // namespace

Command replay_command() {
  auto options = std::make_shared<ReplayOptions>();
  return {
      .name = "replay",
      .help = "Score the sizing or keep-alive policy on a trace",
      .examples = {"davit replay usage.csv.gz --hold 24h",
                   "davit replay invocations.csv.gz --decisions warm.csv"},
      .flags = {{"TRACE", &options->trace, "CSV of usage or of calls, gzipped or not",
                 Need::required},
                {"--decisions", &options->decisions,
                 "Write the advice in force at each step, or 1 for each minute that began warm"},
                {"--hold", &options->hold, "How long advice on size is held; 1h by default"},
                {"--policy", Choice{&options->policy, {"davit", "stock"}},
                 "Whose advice --decisions gets"},
                {"-o,--output", Choice{&options->format, {"table", "json"}},
                 "For people or for scripts"}},
      .run = run_with(options, replay)};
}

}  // namespace davit::cli
