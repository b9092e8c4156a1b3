#include "cli/terminal.hpp"

#include "base/files.hpp"
#include "base/unique_fd.hpp"

namespace davit::cli {
namespace {

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0U) != 0x80U; });
}

bool takes_colour(int fd) {
  return ::isatty(fd) == 1 && environment_variable("NO_COLOR").empty() &&
         environment_variable("TERM") != "dumb";
}

/// Colours the first label, whether it begins the line or follows a place.
std::string coloured(std::string line) {
  const auto place_of = [padded = ": " + line](std::string_view label) {
    return padded.find(fmt::format(": {}: ", label));
  };
  const std::string_view label = place_of("error") < place_of("warning") ? "error" : "warning";
  if (const auto at = place_of(label); at != std::string::npos) {
    line.replace(at, label.size(),
                 fmt::format("\x1b[1;{}m{}\x1b[0m", label == "error" ? 31 : 33, label));
  }
  return line;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string line = one_line(text);
  // U+0080 to U+009F are controls too, and one of them starts an escape sequence.
  for (auto at = line.find('\xC2'); at != std::string::npos; at = line.find('\xC2', at + 1)) {
    if (static_cast<unsigned char>(line[at + 1]) < 0xA0U) line.replace(at, 2, " ");
  }
  return line;
}

Result<> print(std::string_view bytes) {
  if (!write_all(STDOUT_FILENO, bytes)) return fail_errno("cannot write to standard output");
  return {};
}

Result<> print_json(const Json& json) {
  return print(fmt::format("{}\n", trim(to_pretty_string(json))));
}

Result<> print_manifests(JsonArray objects, std::string_view format) {
  if (format == "json") {
    return print_json(
        JsonObject{{"apiVersion", "v1"}, {"kind", "List"}, {"items", std::move(objects)}});
  }
  for (const Json& object : objects) TRY(print("---\n" + to_yaml(object)));
  return {};
}

void write_line(int fd, std::string_view text) {
  write_all(fd, (takes_colour(fd) ? coloured(printable(text)) : printable(text)) + "\n");
}

std::vector<Problem> in_reading_order(const Problems& problems) {
  std::map<std::string, std::size_t> file_ranks;
  std::multimap<std::pair<std::size_t, Position>, const Problem*> by_place;
  for (const Problem& problem : problems.all()) {
    const std::size_t rank = file_ranks.try_emplace(problem.file, file_ranks.size()).first->second;
    by_place.emplace(std::pair(rank, problem.at), &problem);
  }
  std::vector<Problem> sorted;
  sorted.reserve(by_place.size());
  for (const auto& [place, problem] : by_place) sorted.push_back(*problem);
  return sorted;
}

void tell_problems(const Problems& problems) {
  for (const Problem& problem : in_reading_order(problems)) tell("{}", to_string(problem));
}

std::string format_table(const std::vector<Strings>& rows) {
  constexpr std::size_t gap = 3;
  std::vector<std::size_t> widths;
  for (const Strings& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], width_of(printable(row[column])));
    }
  }
  std::string table;
  for (const Strings& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string cell = printable(row[column]);
      table.append(cell).append(widths[column] + gap - width_of(cell), ' ');
    }
    while (table.ends_with(' ')) table.pop_back();
    table += '\n';
  }
  return table;
}

void Facts::add(std::string_view name, std::string_view value) {
  if (!value.empty()) add_list(name, {std::string(value)});
}

void Facts::add_list(std::string_view name, const Strings& values) {
  std::string heading = fmt::format("{}:", name);
  for (const std::string& value : values) rows_.push_back({std::exchange(heading, ""), value});
}

void Facts::add_map(std::string_view name, View map) {
  Strings pairs;
  for (const auto& [key, value] : map.string_map()) {
    pairs.push_back(fmt::format("{}={}", key, value));
  }
  add_list(name, pairs);
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace davit::cli
