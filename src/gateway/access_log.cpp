#include "gateway/access_log.hpp"

#include <fcntl.h>

#include "base/json.hpp"
#include "base/log.hpp"
#include "net/http/relay.hpp"

namespace davit::gateway {
namespace {

// Callers choose these texts. Cut short, a line fits one write to a pipe, and so stays whole.
std::string bounded(std::string_view text) { return mend_utf8(text.substr(0, 256)); }

}  // namespace

Result<std::shared_ptr<const AccessLog>> AccessLog::open(const Path& file) {
  UniqueFd fd(file == "-" ? ::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                          : ::open(file.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0640));
  if (!fd) return fail_errno("cannot open the access log " + file.string());
  return std::make_shared<const AccessLog>(std::move(fd));
}

void AccessLog::write(const http::Exchange& exchange, const Entry& entry) const {
  const http::Head& request = exchange.request();
  // The query is left out, as it often holds tokens.
  JsonObject line{{"time", format_timestamp(WallClock::now(), 3)},
                  {"callId", bounded(entry.call_id)},
                  {"function", bounded(entry.function)},
                  {"method", bounded(request.method)},
                  {"path", bounded(request.path())},
                  {"status", exchange.status() != 0 ? exchange.status() : http::status_caller_left},
                  {"micros", entry.elapsed / std::chrono::microseconds(1)},
                  {"caller", exchange.peer_ip()}};
  set_unless_empty(line, "replica", Json(entry.replica));
  set_unless_empty(line, "traceparent", Json(bounded(request.headers["traceparent"])));
  const bool failed = !write_all(file_.get(), to_string(Json(std::move(line))) + '\n');
  if (!failing_.exchange(failed) && failed) {
    log::warn("{}", fail_errno("cannot write to the access log").error().message);
  }
}

}  // namespace davit::gateway
