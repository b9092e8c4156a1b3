#include "runtime/local/log_ring.hpp"

namespace davit::local {
namespace {

constexpr std::size_t max_bytes = std::size_t{2} << 20U;

std::size_t size_of(const LogLine& line) { return sizeof line + line.text.size(); }

}  // namespace

void LogRing::add(LogLine line) {
  bytes_ += size_of(line);
  lines_.push_back(std::move(line));
  for (; bytes_ > max_bytes; ++dropped_) {
    bytes_ -= size_of(lines_.front());
    lines_.pop_front();
  }
  changed_.notify_all();
}

void LogRing::close() {
  closed_ = true;
  changed_.notify_all();
}

std::vector<LogLine> LogRing::matching(const LogQuery& query, std::size_t from) const {
  std::vector<LogLine> found;
  std::map<std::string_view, std::int64_t> taken;
  for (std::size_t number = end(); number > std::max(from, dropped_); --number) {
    const LogLine& line = lines_[number - 1 - dropped_];
    if (!query.covers(line.instance, line.pool) || line.time < query.since) continue;
    if (!query.tail || ++taken[line.instance] <= *query.tail) found.push_back(line);
  }
  std::ranges::reverse(found);
  return found;
}

Task<> LogRing::read(LogQuery query, LogFeed& feed) {
  std::size_t next = 0;
  do {
    std::vector<LogLine> lines = matching(query, std::exchange(next, end()));
    for (LogLine& line : lines) co_await feed.put(std::move(line));
    if (!query.follow) break;
    query.tail.reset();
    co_await changed_.until([&] { return next < end() || closed_; });
  } while (next < end());
}

}  // namespace davit::local
