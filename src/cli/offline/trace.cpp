#include "cli/offline/trace.hpp"

#include <algorithm>

namespace davit::cli {
namespace {

constexpr std::int64_t max_value = 1'000'000'000;  // So that no sum overflows.

/// The trimmed cells of a line, without the empty ones that spreadsheets pad rows with.
Strings cells_of(std::string_view line, char separator) {
  Strings cells(1);
  bool quoted = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (quoted && line.substr(at, 2) == "\"\"") {
      cells.back() += line[at++];
    } else if (line[at] == '"') {
      quoted = !quoted;
    } else if (line[at] == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += line[at];
    }
  }
  for (std::string& cell : cells) cell = std::string(trim(cell));
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

struct Columns {
  std::size_t metric;
  std::size_t step;
  std::size_t first_value;
};

Result<Columns> columns_of(const Strings& header) {
  const auto column = [&](std::string_view name) {
    const auto named = [&](const std::string& cell) { return equals_ignoring_case(cell, name); };
    return static_cast<std::size_t>(std::ranges::find_if(header, named) - header.begin());
  };
  const Columns columns{column("metric"), column("step_seconds"), column("t0")};
  if (columns.first_value == header.size() ||
      std::max(columns.metric, columns.step) > columns.first_value) {
    return fail(Fault::invalid, "expected the header series,metric,step_seconds,t0,t1,...");
  }
  for (std::size_t at = columns.first_value; at < header.size(); ++at) {
    if (const auto name = fmt::format("t{}", at - columns.first_value);
        !equals_ignoring_case(header[at], name)) {
      return fail(Fault::invalid, "expected the column {}, found {}", name, quote(header[at]));
    }
  }
  return columns;
}

Result<std::int64_t> count_in(const Strings& cells, const Strings& header, std::size_t column) {
  // Data frames write 3 as 3.0 in any column that has a gap.
  std::string_view text = cells[column];
  if (text.ends_with(".0")) text.remove_suffix(2);
  const auto value = parse_integer(text);
  if (value && *value >= 0 && *value <= max_value) return *value;
  return fail(Fault::invalid, "{}: {} is not a whole number from 0 to {}", header[column],
              quote(cells[column]), max_value);
}

Result<Series> series_of(Strings cells, const Strings& header, const Columns& columns) {
  if (cells.size() > header.size()) {
    return fail(Fault::invalid, "this row is longer than the header");
  }
  cells.resize(std::max(cells.size(), columns.first_value));
  TRY_LET(step, count_in(cells, header, columns.step));
  Series series{.metric = cells[columns.metric], .step_seconds = step};
  for (std::size_t column = columns.first_value; column < cells.size(); ++column) {
    TRY_LET(value, count_in(cells, header, column));
    series.values.push_back(value);
  }
  cells.resize(columns.first_value);
  series.labels = std::move(cells);
  return series;
}

char separator_of(std::string_view text) {
  const std::size_t at = text.find_first_of(",;\t");
  return at == std::string_view::npos ? ',' : text[at];
}

void append_cells(std::string& text, const Strings& cells) {
  for (const std::string& cell : cells) {
    if (&cell != cells.data()) text += ',';
    const bool quoted = cell.find_first_of(",\"") != std::string::npos;
    if (quoted) text += '"';
    for (const char c : cell) text.append(c == '"' ? 2 : 1, c);
    if (quoted) text += '"';
  }
}

}  // namespace

Result<Trace> parse_trace(std::string_view text, std::string_view file) {
  const char separator = separator_of(text);
  const std::string_view line_end = text.contains('\n') ? "\n" : "\r";
  Trace trace;
  std::optional<Columns> columns;
  for (int line = 1; !text.empty(); ++line) {
    const Halves halves = cut(text, line_end);
    text = halves.after;
    Strings cells = cells_of(halves.before, separator);
    if (cells.empty()) continue;
    const std::string place = fmt::format("{}:{}", file, line);
    if (columns) {
      auto series = series_of(std::move(cells), trace.header, *columns);
      if (!series) return fail_while(place, series.error());
      series->line = line;
      trace.series.push_back(std::move(*series));
    } else {
      const auto found = columns_of(cells);
      if (!found) return fail_while(place, found.error());
      columns = *found;
      trace.header = std::move(cells);
    }
  }
  if (trace.series.empty()) return fail(Fault::invalid, "{} holds no series", file);
  return trace;
}

std::string format_trace(const Trace& trace) {
  std::string text;
  append_cells(text, trace.header);
  text += '\n';
  for (const Series& series : trace.series) {
    append_cells(text, series.labels);
    for (const std::int64_t value : series.values) text.append(",").append(std::to_string(value));
    text += '\n';
  }
  return text;
}

}  // namespace davit::cli
