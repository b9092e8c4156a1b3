// The mode that starts one server, and passes calls to it.

#include <csignal>

#include "net/http/relay.hpp"
#include "net/process.hpp"
#include "watchdog/handler.hpp"
#include "watchdog/output.hpp"

namespace davit::watchdog {
namespace {

class HttpHandler final : public Handler {
 public:
  explicit HttpHandler(const Settings& settings) : settings_(settings) {}

  Result<> start() {
    TRY_LET(output, net::Pipe::from_child());
    TRY_LET(errors, net::Pipe::from_child());
    TRY_LET(server,
            net::Process::start({.arguments = settings_.command,
                                 .environment = settings_.environment,
                                 .descriptors = {-1, output.theirs.get(), errors.theirs.get()}}));
    server_ = std::move(server);
    logs_.start(pass_on_log(std::move(output.ours), STDOUT_FILENO, settings_));
    logs_.start(pass_on_log(std::move(errors.ours), STDERR_FILENO, settings_));
    return {};
  }

  Task<> handle(const Call& call) override {
    http::Exchange& exchange = call.exchange;
    http::Relay relay(exchange, net::Stream::max_buffer);
    if (settings_.buffer_request) {
      const auto buffered = co_await relay.buffer_body(max_buffered_body, call.read_deadline());
      if (!buffered) co_return co_await call.refuse_unread(buffered.error());
    }
    if (const auto replied = co_await send(call, relay); !replied) {
      if (Clock::now() >= call.deadline()) co_return co_await call.refuse_as_late();
      if (const auto& unread = relay.caller_error()) co_return co_await call.refuse_unread(*unread);
      const std::string message = "no reply from the function's server: " + replied.error().message;
      if (failed_with(replied, Fault::gone)) co_return co_await call.refuse_as_unsent(message);
      co_return co_await call.refuse(502, message);
    }

    const Instant now = Clock::now();
    std::string& head = exchange.begin_reply(relay.reply().status);
    for (const auto [name, value] : relay.reply().headers) {
      // Only the watchdog may say that a call was turned away unseen.
      const bool ours = equals_ignoring_case(name, http::internal_error_header) ||
                        equals_ignoring_case(name, http::unsent_header) ||
                        equals_ignoring_case(name, "X-Duration-Seconds");
      if (!ours && http::is_end_to_end(relay.reply(), name)) http::append_header(head, name, value);
    }
    http::append_duration_header(head, now - call.started);
    if (co_await relay.deliver(call.deadline())) relay.recycle(pool_, now);
    if (settings_.log_call_id) {
      const http::Head& request = exchange.request();
      say(fmt::format("{} {} - {} ({:.6f}s) [{}]", request.method, request.path(),
                      exchange.status(), to_seconds(now - call.started),
                      request.headers["X-Call-Id"]));
    }
  }

  Task<bool> started() override {
    if (!has_listened_) std::ignore = co_await connect_once(after(1s));
    co_return has_listened_;
  }

  Task<int> readiness() override {
    const Instant deadline = after(5s);
    auto socket = co_await connect_once(deadline);
    if (!socket || settings_.ready_path.empty()) co_return socket ? 200 : 503;
    http::Connection connection(std::move(*socket));
    const auto request = fmt::format("GET {} HTTP/1.1\r\nHost: {}\r\nConnection: close\r\n\r\n",
                                     settings_.ready_path, settings_.upstream.authority);
    std::ignore = co_await connection.stream.write(request, deadline);
    const auto replied =
        co_await connection.reader.read_head(http::Reader::Expect::reply, deadline);
    co_return replied ? connection.reader.head().status : 503;
  }

  Task<std::string> failure() override {
    co_await server_->wait();
    // A command that starts a server in the background and then succeeds has not failed.
    if (server_->succeeded() && co_await connect(after(1s))) co_return co_await Handler::failure();
    co_await logs_.join(after(200ms));
    co_return "fprocess " + server_->outcome();
  }

  // The server is told only now, as many stop in the middle of a call when they get SIGTERM.
  Task<> stop() override {
    pool_ = {};
    server_->signal(SIGTERM);
    co_await server_->wait(after(5s));
    co_await logs_.join(after(200ms));
  }

 private:
  Task<Result<Descriptor>> connect_once(Instant deadline) {
    auto socket = co_await net::connect(settings_.upstream.address, deadline);
    if (!socket && settings_.upstream.address.host == "localhost") {
      socket = co_await net::connect({"::1", settings_.upstream.address.port}, deadline);
    }
    has_listened_ = has_listened_ || socket.has_value();
    co_return socket;
  }

  /// Until the server first listens, calls wait for it.
  Task<Result<Descriptor>> connect(Instant deadline) {
    while (true) {
      const bool last_try = has_listened_ || Clock::now() >= deadline;
      auto socket = co_await connect_once(deadline);
      if (socket || last_try) co_return socket;
      co_await sleep_for(10ms);
    }
  }

  /// Fails with `gone` if the server is, and so the call may be tried on another replica.
  Task<Result<>> send(const Call& call, http::Relay& relay) {
    const http::Head& request = call.exchange.request();
    const bool repeatable = http::is_idempotent(request.method);
    while (true) {
      auto connection = pool_.take(call.started, repeatable ? 30s : 1s);
      if (!connection) {
        pool_.close_idle_since(call.started - 30s);
        auto socket = co_await connect(call.deadline());
        if (!socket) co_return fail(Fault::gone, "{}", socket.error().message);
        connection = std::make_unique<http::Connection>(std::move(*socket));
      }
      const std::string& prefix = settings_.upstream.path;
      std::string& head = prefix.empty()
                              ? relay.begin_request(std::move(connection), request.target)
                              : relay.begin_request(std::move(connection), prefix + request.target);
      for (const auto [name, value] : request.headers) {
        if (http::is_end_to_end(request, name)) http::append_header(head, name, value);
      }
      if (request.http_1_0 && !request.headers.find("Host")) {
        http::append_header(head, "Host", settings_.upstream.authority);
      }
      relay.send(call.deadline(), request.wants_websocket());

      auto replied = co_await relay.read_reply(call.deadline());
      if (replied || replied.error().fault == Fault::timeout || relay.caller_error()) {
        co_return replied;
      }
      const bool safe = repeatable || relay.was_never_received(replied.error());
      if (!safe || !relay.connection_was_reused() || !relay.can_replay()) co_return replied;
      relay.abandon();
      pool_ = {};
    }
  }

  const Settings& settings_;
  std::unique_ptr<net::Process> server_;
  Jobs logs_;
  http::Pool pool_;
  bool has_listened_ = false;
};

}  // namespace

Result<std::unique_ptr<Handler>> make_http_handler(const Settings& settings) {
  auto handler = std::make_unique<HttpHandler>(settings);
  if (const auto started = handler->start(); !started) {
    return fail_while("fprocess", started.error());
  }
  return handler;
}

}  // namespace davit::watchdog
