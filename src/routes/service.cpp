#include "routes/service.hpp"

#include "base/log.hpp"
#include "net/http/server.hpp"

namespace davit::routes {
namespace {

/// The answer for a path of health or metrics, under Camel's prefix or Quarkus's.
std::optional<http::Response> observe(const Engine& engine, std::string_view path) {
  if (!path.starts_with("/observe/") && !path.starts_with("/q/")) return std::nullopt;
  path = cut(path.substr(1), "/").after;
  if (path == "metrics") {
    MetricsPage page;
    engine.write_metrics(page);
    return http::Response{200, {{"Content-Type", MetricsPage::content_type}}, page.text()};
  }
  if (!is_one_of(path, {"health", "health/live", "health/ready", "health/started"})) return {};
  const std::string trouble = path == "health/live" ? "" : engine.trouble();
  JsonObject status;
  status["status"] = trouble.empty() ? "UP" : "DOWN";
  set_unless_empty(status, "reason", Json(trouble));
  return http::json_response(davit::to_string(Json(status)), trouble.empty() ? 200 : 503);
}

Task<> serve_health(const Engine& engine, http::Exchange& caller) {
  return caller.respond(observe(engine, caller.request().path())
                            .value_or(http::text_response(404, "see /observe/health")));
}

Task<> serve_routes(Engine& engine, bool with_health, http::Exchange& caller) {
  auto observed = with_health ? observe(engine, caller.request().path()) : std::nullopt;
  return observed ? caller.respond(std::move(*observed)) : engine.http().serve(caller);
}

Result<> listen(Job& job, http::Server& server, const net::Address& address,
                std::string_view what) {
  TRY_LET(socket, net::listen_on(address));
  log::info("{} at http://{}", what, to_string(net::local_address(socket.get())));
  job.start(http::Server::accept(std::move(socket), {&server}));
  return {};
}

}  // namespace

Task<Result<>> serve(Engine& engine, dsl::Settings settings, Addresses addresses,
                     Task<> stop_signal) {
  const bool shared = addresses.health == addresses.routes && addresses.routes.port != 0;
  http::Server routes(Loop::current(), std::bind_front(serve_routes, std::ref(engine), shared));
  http::Server health(Loop::current(), std::bind_front(serve_health, std::cref(engine)));
  Job route_door;
  Job health_door;
  if (shared || settings.always_listen || !engine.http().empty()) {
    CO_TRY(listen(route_door, routes, addresses.routes, "routes are"));
  }
  if (addresses.health && !shared) {
    CO_TRY(listen(health_door, health, *addresses.health, "health and metrics are"));
  }
  engine.start(settings.max_messages);

  Task<> end = first_of(std::move(stop_signal), engine.finished());
  if (settings.max_time > 0s) end = first_of(std::move(end), sleep_for(settings.max_time));
  if (settings.max_idle > 0s) end = first_of(std::move(end), engine.idle_for(settings.max_idle));
  co_await end;

  const Instant deadline = after(settings.shutdown_timeout);
  route_door.cancel();
  engine.stop_taking();
  co_await routes.drain(deadline);
  if (co_await engine.drain(deadline)) co_return {};
  co_return fail(Fault::timeout, "exchanges were still under way after {}, and are cut off",
                 format_duration(settings.shutdown_timeout));
}

}  // namespace davit::routes
