#include "watchdog/handler.hpp"

#include "net/http/relay.hpp"
#include "watchdog/output.hpp"

namespace davit::watchdog {

Task<> Call::refuse(int status, std::string_view message, std::string_view output) const {
  if (status >= 500) say(message);
  http::Response response = http::text_response(status, message);
  response.body += output;
  // A 500 is the handler's own failure, which a queue must not retry as if it were the platform's.
  if (status != 500) response.headers.add(http::internal_error_header, "of-watchdog");
  return exchange.respond(std::move(response));
}

Task<> Call::refuse_as_unsent(std::string_view message) const {
  say(message);
  http::Response response = http::text_response(502, message);
  response.headers.add(http::internal_error_header, "of-watchdog");
  response.headers.add(http::unsent_header, "true");
  return exchange.respond(std::move(response));
}

Task<> Call::refuse_as_late(int status) const {
  return refuse(status, fmt::format("the function did not finish within {}, its {}",
                                    format_duration(limit.length), limit.setting));
}

Task<> Call::refuse_unread(const Error& error) const {
  if (error.fault != Fault::timeout) {
    return refuse(error.fault == Fault::too_large ? 413 : 400, error.message);
  }
  return refuse(408, fmt::format("the request did not arrive within {}, the function's {}",
                                 format_duration(read_limit.length), read_limit.setting));
}

Task<std::string> Handler::failure() {
  Alarm silent;
  while (true) co_await silent.wait(never);
}

}  // namespace davit::watchdog
