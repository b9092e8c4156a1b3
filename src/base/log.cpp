#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>

#include "base/text.hpp"

namespace davit::log {

void write(Level level, std::string_view message) {
  static spdlog::logger logger = [] {
    spdlog::logger made("davit", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %-7l %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  constexpr std::array levels = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  logger.log(levels.at(std::to_underlying(level)), one_line(message));
}

}  // namespace davit::log
