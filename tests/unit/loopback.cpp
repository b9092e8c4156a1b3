#include "loopback.hpp"

#include <linux/filter.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <csignal>

namespace davit {
namespace {

constexpr Duration patience = 20s;

bool is_ready(int socket, short event, Duration wait) {
  pollfd watched{.fd = socket, .events = event};
  // For a moment, a reset shows as an error alone.
  const int awaited = event | POLLERR;
  return ::poll(&watched, 1, static_cast<int>(wait / 1ms)) > 0 && (watched.revents & awaited) != 0;
}

void require(bool holds, std::string_view otherwise) {
  if (!holds) throw std::runtime_error(std::string(otherwise));
}

UniqueFd new_socket() { return UniqueFd(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)); }

bool at_loopback(auto action, const UniqueFd& socket, std::uint16_t port) {
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  return action(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0;
}

}  // namespace

bool eventually(const std::function<bool()>& holds) {
  for (const Instant deadline = after(patience); !holds(); std::this_thread::sleep_for(1ms)) {
    if (Clock::now() > deadline) return false;
  }
  return true;
}

int Message::status() const { return static_cast<int>(must(parse_integer(head.substr(9, 3)))); }

std::string Message::operator[](std::string_view name) const {
  Strings values;
  for (const std::string& line : split(head, '\n')) {
    const auto halves = cut(line, ":");
    if (equals_ignoring_case(halves.before, name)) values.emplace_back(trim(halves.after));
  }
  return join(values, ",");
}

Peer::Peer(const net::Address& address) : socket_(new_socket()) {
  require(at_loopback(::connect, socket_, address.port), "the connection was refused");
}

void Peer::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    require(is_ready(socket_.get(), POLLOUT, patience), "the peer does not read");
    const auto count =
        ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    require(count > 0, "the peer has gone");
    bytes.remove_prefix(count);
  }
}

std::size_t Peer::flood(std::size_t most) const {
  const std::string block(65536, 'x');
  std::size_t sent = 0;
  while (sent < most && is_ready(socket_.get(), POLLOUT, 200ms)) {
    const auto count = ::send(socket_.get(), block.data(), std::min(block.size(), most - sent),
                              MSG_NOSIGNAL | MSG_DONTWAIT);
    require(count > 0, "the peer has gone");
    sent += count;
  }
  return sent;
}

void Peer::request(std::string_view method_and_target, std::string_view headers,
                   std::string_view body) const {
  const auto length = body.empty() ? "" : fmt::format("Content-Length: {}\r\n", body.size());
  send(fmt::format("{} HTTP/1.1\r\nHost: test\r\n{}{}\r\n{}", method_and_target, headers, length,
                   body));
}

void Peer::reply(int status, std::string_view body, std::string_view headers) const {
  send(fmt::format("HTTP/1.1 {} Test\r\n{}Content-Length: {}\r\n\r\n{}", status, headers,
                   body.size(), body));
}

bool Peer::fill() {
  require(is_ready(socket_.get(), POLLIN, patience), "nothing came after " + quote(unread_));
  std::array<char, 16384> block{};
  const auto count = ::recv(socket_.get(), block.data(), block.size(), 0);
  was_reset_ = count < 0;
  if (count > 0) unread_.append(block.data(), count);
  return count > 0;
}

void Peer::fill_or_throw() { require(fill(), "the connection ended after " + quote(unread_)); }

std::string Peer::read(std::size_t count) {
  while (unread_.size() < count) fill_or_throw();
  std::string taken = unread_.substr(0, count);
  unread_.erase(0, count);
  return taken;
}

std::string Peer::read_through(std::string_view end) {
  while (!unread_.contains(end)) fill_or_throw();
  return read(unread_.find(end) + end.size());
}

std::string Peer::read_chunk() {
  std::string chunk = read(std::stoul(read_through("\r\n"), nullptr, 16));
  require(read(2) == "\r\n", "a chunk is longer than it says");
  return chunk;
}

Message Peer::read_message() {
  Message message = read_head();
  message.body = read(parse_integer(message["Content-Length"]).value_or(0));
  if (message["Transfer-Encoding"].empty()) return message;
  for (std::string chunk = read_chunk(); !chunk.empty(); chunk = read_chunk()) {
    message.body += chunk;
  }
  return message;
}

std::string Peer::read_to_end() {
  while (fill()) {
  }
  return std::exchange(unread_, {});
}

bool Peer::has_input() const { return !unread_.empty() || is_ready(socket_.get(), POLLIN, 0s); }

void Peer::go_silent() const {
  sock_filter drop{.code = BPF_RET | BPF_K, .k = 0};
  const sock_fprog filter{.len = 1, .filter = &drop};
  require(::setsockopt(socket_.get(), SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)) == 0,
          "cannot filter the socket");
}

void Peer::close_output() const { ::shutdown(socket_.get(), SHUT_WR); }

Port::Port(State state) : socket_(new_socket()) {
  require(at_loopback(::bind, socket_, 0), "there is no free port");
  address_ = net::local_address(socket_.get());
  if (state == State::open) open();
}

void Port::open() const { require(::listen(socket_.get(), SOMAXCONN) == 0, "cannot listen"); }

bool Port::has_caller() const { return is_ready(socket_.get(), POLLIN, 0s); }

Peer Port::accept() const {
  require(is_ready(socket_.get(), POLLIN, patience), "nobody connected");
  return Peer(UniqueFd(::accept4(socket_.get(), nullptr, nullptr, SOCK_CLOEXEC)));
}

LoopThread::LoopThread() {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);  // As the programs do.
  thread_ = std::jthread([this] { loop_.run(serve()); });
}

LoopThread::~LoopThread() {
  loop_.post([this] { told_to_stop_.notify_all(); });
}

Task<> LoopThread::serve() {
  co_await told_to_stop_.wait();
  jobs_.cancel();
}

}  // namespace davit
