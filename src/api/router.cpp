#include "api/router.hpp"

#include "base/log.hpp"

namespace davit::api {
namespace {

constexpr std::size_t max_body_bytes = std::size_t{4} << 20U;
constexpr Duration patience_with_body = 30s;

std::string_view path_of(const http::Head& head) {
  const std::string_view path = head.path();
  return path.ends_with('/') ? path.substr(0, path.size() - 1) : path;
}

bool matches(const Route& route, std::string_view path) {
  return route.path.ends_with('/') ? path.starts_with(route.path) : path == route.path;
}

Reply handle(const Route& route, Request& request, http::Exchange& exchange) {
  CO_TRY_LET(text, co_await read_body(exchange));
  CO_TRY_LET(body, parse_body(text));
  request.body = std::move(body);
  co_return co_await route.handler(request);
}

}  // namespace

const Route* find_route(std::span<const Route> routes, const http::Head& head) {
  const auto found = std::ranges::find_if(routes, [&](const Route& route) {
    return route.method == head.method && matches(route, path_of(head));
  });
  return found != routes.end() ? &*found : nullptr;
}

http::Response no_route(std::span<const Route> routes, const http::Head& head) {
  Strings allowed;
  for (const Route& route : routes) {
    if (matches(route, path_of(head))) allowed.emplace_back(route.method);
  }
  if (allowed.empty()) return http::text_response(404, "there is no such route");
  http::Response response = http::text_response(405, "use " + join(allowed, " or "));
  response.headers.add("Allow", join(allowed, ", "));
  return response;
}

Request read_request(const Route& route, const http::Head& head, Backend& backend) {
  return {backend, http::percent_decode(path_of(head).substr(route.path.size())).value_or(""),
          http::parse_query(head.query())};
}

Task<Result<std::string>> read_body(http::Exchange& exchange) {
  return exchange.body().read_all(max_body_bytes, after(patience_with_body));
}

Task<http::Response> answer(const Route& route, Request& request, http::Exchange& exchange) {
  co_return to_response(co_await handle(route, request, exchange));
}

http::Response to_response(Result<http::Response> reply) {
  return reply ? std::move(*reply) : http::error_response(reply.error());
}

void audit(const Route& route, Request& request, const http::Exchange& exchange,
           std::string_view user) {
  if (route.method == "GET") return;
  std::string_view name = request.name;
  for (const auto* key : {"service", "functionName", "name"}) {
    if (name.empty()) name = request.field(key).view().text();
  }
  std::string_view ns = lookup(request.query, "namespace");
  if (ns.empty()) ns = request.field("namespace").view().text();
  JsonObject line{{"user", user},
                  {"caller", exchange.peer_ip()},
                  {"method", route.method},
                  {"route", route.path},
                  {"status", exchange.status()}};
  set_unless_empty(line, "name", Json(mend_utf8(name.substr(0, 253))));
  set_unless_empty(line, "namespace", Json(mend_utf8(ns.substr(0, 253))));
  log::info("audit: {}", to_string(Json(std::move(line))));
}

}  // namespace davit::api
