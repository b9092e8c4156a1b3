#pragma once

#include "net/http/exchange.hpp"

namespace davit::http {

constexpr int status_caller_left = 499;  // As nginx logs it.
/// On an error that the gateway or the watchdog has made, and not the handler.
constexpr std::string_view internal_error_header = "X-OpenFaaS-Internal";
/// On a watchdog's error or the gateway's 429, says that the handler has had none of the call.
/// Neither passes it on from a handler.
constexpr std::string_view unsent_header = "X-Davit-Unsent";

/// Carries one request to a server and its reply back, both at once and through bounded buffers.
/// The start of the body is kept, so that the request can be tried on another server.
///
///     head = relay.begin_request(connection, target);  // then append headers
///     relay.send();
///     co_await relay.read_reply(until);                // or abandon(), and begin again
///     caller.begin_reply(status);                      // then append headers
///     co_await relay.deliver();
class Relay {
 public:
  Relay(Exchange& caller, std::size_t replay_limit)
      : caller_(caller), replay_limit_(replay_limit) {}

  /// Reads the whole body first, for a server that cannot take chunks.
  Task<Result<>> buffer_body(std::size_t limit, Instant deadline);

  std::string& begin_request(std::unique_ptr<Connection> connection, std::string_view target);
  void send(Instant deadline, bool as_websocket);
  /// It may be called again after a timeout.
  Task<Result<>> read_reply(Instant until);
  const Head& reply() const { return connection_->reader.head(); }
  int socket() const { return connection_->stream.fd(); }
  bool connection_was_reused() const { return connection_->idle_since.has_value(); }

  /// Passes on the reply's body, or after a 101 both directions, which have no deadline.
  Task<Result<>> deliver(Instant deadline);
  /// Puts the connection in `pool` if it is fit for another request.
  void recycle(Pool& pool, Instant now);
  /// The same, for a short reply that the caller is not to see.
  Task<> discard_reply(Pool& pool);
  void abandon();

  /// True if all of the body that was taken from the caller is still here.
  bool can_replay() const { return can_replay_; }
  /// True if `failure` proves that the server took in none of the request.
  bool was_never_received(const Error& failure) const;
  /// Set if the request could not be read from the caller.
  const std::optional<Error>& caller_error() const { return caller_error_; }

 private:
  Task<> upload(Instant deadline);
  Task<Result<>> tunnel();

  Exchange& caller_;
  std::size_t replay_limit_;
  std::string kept_body_;
  bool can_replay_ = true;
  bool uploaded_ = false;
  std::optional<Error> caller_error_;
  std::uint64_t written_before_ = 0;
  std::unique_ptr<Connection> connection_;
  Job upload_;
};

bool is_idempotent(std::string_view method);

}  // namespace davit::http
