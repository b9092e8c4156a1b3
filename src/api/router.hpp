#pragma once

#include "api/request.hpp"

// What the management API and the dashboard both do with a request that they have let in.
namespace davit::api {

struct Route {
  std::string_view method;
  std::string_view path;  // One that ends in a slash is followed by a name.
  Reply (*handler)(Request&);
};

/// Null if there is none, and then `no_route` is the reply.
const Route* find_route(std::span<const Route> routes, const http::Head& head);
http::Response no_route(std::span<const Route> routes, const http::Head& head);

/// All but the body, which `answer` reads.
Request read_request(const Route& route, const http::Head& head, Backend& backend);
Task<Result<std::string>> read_body(http::Exchange& exchange);
Task<http::Response> answer(const Route& route, Request& request, http::Exchange& exchange);
http::Response to_response(Result<http::Response> reply);

/// Logs a request that is not a GET. It names what was to change, and nothing else of the body,
/// which may hold secrets.
void audit(const Route& route, Request& request, const http::Exchange& exchange,
           std::string_view user);

}  // namespace davit::api
