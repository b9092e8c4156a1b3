#include "cli/client/log_format.hpp"

#include <fmt/chrono.h>

#include "cli/terminal.hpp"

namespace davit::cli {
namespace {

/// Stack traces are indented with tabs, so those stay.
std::string printable_with_tabs(std::string_view text) {
  Halves rest = cut(text, "\t");
  std::string result = printable(rest.before);
  while (rest.found) {
    rest = cut(rest.after, "\t");
    result.append("\t").append(printable(rest.before));
  }
  return result;
}

std::string_view without_line_end(std::string_view text) {
  while (text.ends_with('\n') || text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

}  // namespace

std::string format_log_entry(View entry, const LogFormat& format) {
  if (format.style == "json") return to_string(entry.json());

  struct Part {
    std::string_view key;
    std::string value;
    std::string_view open;
    std::string_view close;
  };
  const auto time = parse_timestamp(entry["timestamp"].text());
  const std::array<Part, 4> parts = {{
      {"timestamp", time ? format_with_go_layout(*time, format.time_layout) : "", "", ""},
      {"name", format.with_name ? entry["name"].string() : "", "", ""},
      {"pool", entry["pool"].string(), "[", "]"},
      {"instance", format.with_instance ? entry["instance"].string() : "", "(", ")"},
  }};
  const bool keyed = format.style == "keyvalue";
  std::string line;
  for (const auto& [key, value, open, close] : parts) {
    if (value.empty()) continue;
    line += keyed ? fmt::format("{}={} ", key, to_string(Json(value)))
                  : fmt::format("{}{}{} ", open, value, close);
  }
  const std::string_view text = without_line_end(entry["text"].text());
  return printable_with_tabs(line + (keyed ? "text=" + to_string(Json(text)) : std::string(text)));
}

std::string format_with_go_layout(Timestamp time, std::string_view layout) {
  if (equals_ignoring_case(layout, "RFC3339")) return format_timestamp(time);
  if (equals_ignoring_case(layout, "RFC3339Nano")) return format_timestamp(time, 9);

  // Where one element starts with another, the longer comes first.
  static constexpr auto elements =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"2006", "{:%Y}"},
                                                                    {"January", "{:%B}"},
                                                                    {"Jan", "{:%b}"},
                                                                    {"Monday", "{:%A}"},
                                                                    {"Mon", "{:%a}"},
                                                                    {"01", "{:%m}"},
                                                                    {"02", "{:%d}"},
                                                                    {"_2", "{:%e}"},
                                                                    {"15", "{:%H}"},
                                                                    {"03", "{:%I}"},
                                                                    {"04", "{:%M}"},
                                                                    {"05", "{:%S}"},
                                                                    {"06", "{:%y}"},
                                                                    {"PM", "{:%p}"},
                                                                    {"MST", "UTC"},
                                                                    {"Z07:00", "Z"},
                                                                    {"Z0700", "Z"},
                                                                    {"-07:00", "+00:00"},
                                                                    {"-0700", "+0000"}});
  const std::tm fields = fmt::gmtime(WallClock::to_time_t(time));
  const std::string precise = format_timestamp(time, 9);
  const std::string_view fraction = std::string_view(precise).substr(precise.find('.'), 10);

  std::string text;
  while (!layout.empty()) {
    const auto* element =
        std::ranges::find_if(elements, [&](auto one) { return layout.starts_with(one.first); });
    std::size_t length = 1;
    if (element != elements.end()) {
      text += fmt::format(fmt::runtime(element->second), fields);
      length = element->first.size();
    } else if (layout.starts_with(".00") || layout.starts_with(".99")) {
      length = std::min(layout.find_first_not_of(layout[1], 1), layout.size());
      text += fraction.substr(0, length);
    } else {
      text += layout.front();
    }
    layout.remove_prefix(length);
  }
  return text;
}

}  // namespace davit::cli
