#include "net/http/codec.hpp"
#include "net/socket.hpp"

namespace davit::http {

std::unique_ptr<Connection> Pool::take(Instant now, Duration max_idle) {
  // Under load a connection is idle for microseconds, and asking would cost a system call each
  // time.
  constexpr Duration surely_open = 50ms;
  while (!idle_.empty()) {
    const Duration idle = now - idle_.back()->idle_since.value_or(now);
    if (idle > max_idle) break;
    auto connection = std::move(idle_.back());
    idle_.pop_back();
    if (idle < surely_open || !net::peer_hung_up(connection->stream.fd())) return connection;
  }
  return nullptr;
}

void Pool::put(std::unique_ptr<Connection> connection, Instant now) {
  constexpr std::size_t most_idle = 1024;
  if (!connection->reusable()) return;
  if (idle_.size() == most_idle) idle_.erase(idle_.begin());
  connection->idle_since = now;
  connection->stream.shrink();
  idle_.push_back(std::move(connection));
}

void Pool::close_idle_since(Instant before) {
  std::erase_if(idle_, [&](const auto& connection) { return connection->idle_since < before; });
}

}  // namespace davit::http
