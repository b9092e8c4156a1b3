#include "routes/journal.hpp"

#include "base/unique_fd.hpp"

namespace davit::routes {
namespace {

constexpr std::size_t max_held_bytes = std::size_t{32} << 10U;

}  // namespace

Journal::Journal(int fd, Format format, dsl::Level least)
    : fd_(fd), format_(format), least_(least) {
  flusher_.start(flush_when_written());
}

const std::string& Journal::time_now() {
  const Timestamp now = std::chrono::floor<std::chrono::milliseconds>(WallClock::now());
  if (std::exchange(last_time_, now) != now) last_time_text_ = format_timestamp(now, 3);
  return last_time_text_;
}

void Journal::write(dsl::Level level, std::string_view logger, std::string_view message) {
  if (!wants(level)) return;
  const std::string_view level_name = dsl::level_names.at(std::to_underlying(level));
  if (lines_.empty()) written_.notify_all();
  if (format_ == Format::json) {
    lines_ += davit::to_string(Json(JsonObject{{"time", time_now()},
                                               {"level", level_name},
                                               {"logger", logger},
                                               {"message", mend_utf8(message)}}));
  } else {
    lines_.append(time_now()).append(6 - level_name.size(), ' ').append(level_name);
    lines_.append(" ").append(logger).append(" : ");
    // Further lines are indented, so that a message cannot pass for another entry.
    for (const char c : message) {
      const bool is_control = (c >= 0 && c < ' ' && c != '\n' && c != '\t') || c == 0x7F;
      lines_ += is_control ? ' ' : c;
      if (c == '\n') lines_ += "  ";
    }
  }
  lines_ += '\n';
  if (lines_.size() > max_held_bytes) flush();
}

void Journal::flush() {
  write_all(fd_, lines_);
  lines_.clear();
}

Task<> Journal::flush_when_written() {
  while (true) {
    co_await written_.wait();
    flush();
  }
}

}  // namespace davit::routes
