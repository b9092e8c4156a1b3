#include "api/dashboard/views.hpp"
#include "api/routes.hpp"

namespace davit::api {
namespace {

constexpr std::size_t most_bytes_shown = std::size_t{256} << 10U;
constexpr Duration patience = 5min;

Result<http::Request> read_call(Request& request, const Key& function) {
  const std::string method = request.field("method").required_text();
  const std::string path = request.field("path").text();
  const bool is_queued = request.field("queued").flag().value_or(false);
  http::Request call{method,
                     fmt::format("/{}function/{}{}{}", is_queued ? "async-" : "",
                                 to_string(function), path.starts_with('/') ? "" : "/", path),
                     {},
                     request.field("body").text(),
                     patience};
  if (const std::string type = request.field("contentType").text(); !type.empty()) {
    call.headers.add("Content-Type", type);
  }
  TRY(request.problems.verdict());
  if (!is_one_of(method, {"GET", "POST", "PUT", "PATCH", "DELETE"})) {
    return fail(Fault::invalid, "method: a function cannot be called with {}", quote(method));
  }
  return call;
}

}  // namespace

Reply call_function(Request& request) {
  CO_TRY_LET(key, co_await function_key(request, request.field("functionName").required_text()));
  CO_TRY_LET(call, read_call(request, key));
  // The certificate is for the gateway's public name, and this is its own address.
  CO_TRY_LET(gateway, http::Client::create(request.backend.gateway_url, {.insecure = true}));
  const Instant began = Clock::now();
  CO_TRY_LET(connection, co_await gateway.open(call));
  http::Reader& reply = connection->reader;
  std::string body;
  while (!reply.done() && body.size() <= most_bytes_shown) {
    const auto piece = co_await reply.read_body(began + patience);
    if (!piece) break;
    body += *piece;
  }
  JsonArray headers;
  for (const auto [name, value] : reply.head().headers) {
    headers.emplace_back(mend_utf8(fmt::format("{}: {}", name, value)));
  }
  co_return json_reply(JsonObject{{"status", reply.head().status},
                                  {"millis", 1000 * to_seconds(Clock::now() - began)},
                                  {"headers", std::move(headers)},
                                  {"body", mend_utf8(body.substr(0, most_bytes_shown))},
                                  {"isCut", !reply.done() || body.size() > most_bytes_shown}});
}

}  // namespace davit::api
