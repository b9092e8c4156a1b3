#pragma once

#include "base/json.hpp"
#include "base/time.hpp"

namespace davit::cli {

struct LogFormat {
  std::string style = "plain";  // Or keyvalue, or json.
  std::string time_layout = "RFC3339";
  bool with_name = false;
  bool with_instance = false;
};

/// One entry of the logs route as a line, without its newline.
std::string format_log_entry(View entry, const LogFormat& format);

/// A time in UTC, in a layout of Go's such as `15:04:05.000`, or `RFC3339` or `RFC3339Nano`.
std::string format_with_go_layout(Timestamp time, std::string_view layout);

}  // namespace davit::cli
