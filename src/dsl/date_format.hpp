#pragma once

#include "dsl/cron.hpp"

namespace davit::dsl {

/// Formats by a pattern of Java's SimpleDateFormat. A letter that it lacks is `unsupported`.
Result<std::string> format_date(std::string_view pattern, Timestamp time, const TimeZone& zone);

}  // namespace davit::dsl
