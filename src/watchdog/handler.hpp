#pragma once

#include <memory>

#include "net/http/exchange.hpp"
#include "watchdog/settings.hpp"

namespace davit::watchdog {

constexpr std::size_t max_buffered_body = std::size_t{256} << 20U;

/// One call, with the limits that apply to it.
struct Call {
  http::Exchange& exchange;
  Instant started;
  Limit limit;
  Limit read_limit;  // Never the later of the two.

  Instant deadline() const { return limit.from(started); }
  Instant read_deadline() const { return read_limit.from(started); }
  /// Answers with an error of the watchdog's own. The function's `output` is sent but not logged.
  Task<> refuse(int status, std::string_view message, std::string_view output = {}) const;
  Task<> refuse_as_unsent(std::string_view message) const;
  Task<> refuse_as_late(int status = 504) const;
  /// Answers for a request whose body could not be read.
  Task<> refuse_unread(const Error& error) const;
};

/// What a mode does with calls.
class Handler {
 public:
  virtual ~Handler() = default;
  virtual Task<> handle(const Call& call) = 0;

  /// Whether a call would be served at once.
  virtual Task<bool> started() { co_return true; }
  /// The status that the function itself gives for `ready_path`.
  virtual Task<int> readiness() { co_return 200; }
  /// Returns, with the cause, only if no more calls can be served.
  virtual Task<std::string> failure();
  virtual Task<> stop() { co_return; }
};

Result<std::unique_ptr<Handler>> make_fork_handler(const Settings& settings);
Result<std::unique_ptr<Handler>> make_http_handler(const Settings& settings);
Result<std::unique_ptr<Handler>> make_static_handler(const Settings& settings);

}  // namespace davit::watchdog
