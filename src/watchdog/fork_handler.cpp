// The modes that run a process for each call: streaming, serializing and classic.

#include "net/process.hpp"
#include "watchdog/cgi.hpp"
#include "watchdog/handler.hpp"
#include "watchdog/output.hpp"

namespace davit::watchdog {
namespace {

/// One process, serving one call.
class Fork {
 public:
  Fork(const Settings& settings, const Call& call, Jobs& logs)
      : settings_(settings), call_(call), logs_(logs) {}

  Task<> run() {
    std::optional<std::string> body;
    if (settings_.mode != Mode::streaming || settings_.marshal_request) {
      auto whole = co_await exchange_.body().read_all(max_buffered_body, call_.read_deadline());
      if (!whole) co_return co_await call_.refuse_unread(whole.error());
      body = settings_.marshal_request ? marshal_request(exchange_.request(), *whole)
                                       : std::move(*whole);
    }
    if (const auto started = start(std::move(body)); !started) {
      co_return co_await call_.refuse(500, started.error().message);
    }

    const auto done =
        co_await (settings_.mode == Mode::streaming ? stream_output() : collect_output());
    if (done) co_return log_success();
    if (exchange_.status() != 0) co_return say("Aborted the reply: " + done.error().message);
    if (unread_) co_return co_await call_.refuse_unread(*unread_);
    if (done.error().fault == Fault::timeout) {
      co_return co_await call_.refuse_as_late(settings_.mode == Mode::classic ? 408 : 504);
    }
    co_await call_.refuse(500, done.error().message, settings_.combine_output ? held_ : "");
  }

 private:
  Result<> start(std::optional<std::string> body) {
    TRY_LET(input, net::Pipe::to_child());
    TRY_LET(output, net::Pipe::from_child());
    TRY_LET(errors, net::Pipe::from_child());
    net::Command command{.arguments = settings_.command, .environment = settings_.environment};
    command.descriptors = {input.theirs.get(), output.theirs.get(),
                           (settings_.combine_output ? output : errors).theirs.get()};
    if (settings_.cgi_headers) add_request_variables(command.environment, exchange_.request());
    if (settings_.debug_headers) say(exchange_.request().headers.lines());
    say("Forking fprocess.");
    TRY_LET(process, net::Process::start(command));
    process_ = std::move(process);
    output_.emplace(std::move(output.ours));
    logs_.start(pass_on_log(std::move(errors.ours), STDERR_FILENO, settings_));
    feeder_.start(feed(std::move(input.ours), std::move(body)));
    return {};
  }

  Task<> feed(net::Stream input, std::optional<std::string> body) {
    if (body) std::ignore = co_await input.write(*body, call_.deadline());
    while (!exchange_.body_done()) {
      const auto piece = co_await exchange_.body().read_body(call_.read_deadline());
      if (!piece) {
        // Closing its input would pass half a body off as a whole one.
        unread_ = piece.error();
        co_return process_->kill();
      }
      // A process need not read its input, and the body is then skipped.
      std::ignore = co_await input.write(*piece, call_.deadline());
    }
  }

  /// The next piece of output. At its end, an empty one if the process succeeded.
  Task<Result<std::string_view>> next_output() {
    output_->consume(output_->buffered().size());
    auto filled = co_await output_->fill(call_.deadline());
    written_ += output_->buffered().size();
    if (filled) co_return output_->buffered();
    if (filled.error().fault != Fault::closed) co_return std::unexpected(std::move(filled).error());
    if (!co_await process_->wait(call_.deadline())) co_return fail(Fault::timeout, "timed out");
    if (!process_->succeeded()) co_return fail(Fault::internal, "fprocess {}", process_->outcome());
    co_return std::string_view();
  }

  void begin_reply(std::optional<std::uint64_t> length) {
    std::string_view type = settings_.content_type;
    if (type.empty() && settings_.mode == Mode::classic) {
      type = exchange_.request().headers["Content-Type"];
    }
    std::string& head = exchange_.begin_reply(200);
    http::append_header(head, "Content-Type",
                        type.empty() ? "application/octet-stream" : one_line(type));
    http::append_duration_header(head, Clock::now() - call_.started);
    exchange_.end_head(length);
  }

  // The head waits for the first output, so that a process which fails at once gets a true status.
  Task<Result<>> stream_output() {
    while (true) {
      CO_TRY_LET(piece, co_await next_output());
      if (exchange_.status() == 0) begin_reply(piece.empty() ? std::optional(0) : std::nullopt);
      CO_TRY(co_await exchange_.write(piece, piece.empty(), call_.deadline()));
      if (piece.empty()) co_return {};
    }
  }

  Task<Result<>> collect_output() {
    while (true) {
      CO_TRY_LET(piece, co_await next_output());
      if (piece.empty()) break;
      held_ += piece;
      if (held_.size() > max_buffered_body) {
        held_.clear();
        co_return fail(Fault::too_large, "the output is over {} MiB; use mode=streaming",
                       max_buffered_body >> 20U);
      }
    }
    if (settings_.write_debug) write_all(STDOUT_FILENO, held_);
    begin_reply(held_.size());
    co_return co_await exchange_.write(held_, true, call_.deadline());
  }

  void log_success() const {
    const auto id =
        settings_.log_call_id ? fmt::format(" [{}]", exchange_.request().headers["X-Call-Id"]) : "";
    say(fmt::format("Wrote {} Bytes - Duration: {:.6f}s{}", written_,
                    to_seconds(Clock::now() - call_.started), id));
  }

  const Settings& settings_;
  const Call& call_;
  http::Exchange& exchange_ = call_.exchange;
  Jobs& logs_;
  std::optional<net::Stream> output_;
  std::string held_;
  std::uint64_t written_ = 0;
  std::optional<Error> unread_;
  Jobs feeder_;  // Unlike a Job, it destroys a task that has ended, which closes the input.
  std::unique_ptr<net::Process> process_;  // Last, so that it is killed before its input closes.
};

class ForkHandler final : public Handler {
 public:
  explicit ForkHandler(const Settings& settings) : settings_(settings) {}

  Task<> handle(const Call& call) override {
    Fork fork(settings_, call, logs_);
    co_await fork.run();
  }

 private:
  const Settings& settings_;
  Jobs logs_;
};

}  // namespace

Result<std::unique_ptr<Handler>> make_fork_handler(const Settings& settings) {
  // Failing now keeps a broken update from replacing replicas that work.
  const auto program =
      net::find_program(settings.command.front(), lookup(settings.environment, "PATH"));
  if (!program) return fail_while("fprocess", program.error());
  return std::make_unique<ForkHandler>(settings);
}

}  // namespace davit::watchdog
