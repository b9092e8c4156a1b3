#pragma once

#include "base/text.hpp"
#include "net/http/message.hpp"

// How a forked process is told about its request.
namespace davit::watchdog {

/// Adds Http_Method, Http_Path, Http_Query and a variable for each header.
void add_request_variables(StringMap& environment, const http::Head& request);

/// The request as JSON, for `marshal_request`.
std::string marshal_request(const http::Head& request, std::string_view body);

}  // namespace davit::watchdog
