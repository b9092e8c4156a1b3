#include "net/http/probe.hpp"

#include "net/http/codec.hpp"

namespace davit::http {

Task<bool> probe_ready(net::Address address, std::string path, Instant deadline) {
  auto socket = co_await net::connect(address, deadline);
  if (!socket) co_return false;
  Connection connection(std::move(*socket));
  const std::string request = fmt::format(
      "GET {} HTTP/1.1\r\nHost: {}\r\nX-Davit-Probe: ready\r\nConnection: close\r\n\r\n", path,
      to_string(address));
  if (!co_await connection.stream.write(request, deadline)) co_return false;
  const auto replied = co_await connection.reader.read_head(Reader::Expect::reply, deadline);
  co_return replied.has_value() && connection.reader.head().status < 400;
}

}  // namespace davit::http
