#include "watchdog/cgi.hpp"

#include <boost/beast/core/detail/base64.hpp>

#include "base/json.hpp"
#include "net/http/url.hpp"

namespace davit::watchdog {
namespace {

/// `x-call-id` becomes `X-Call-Id`, with `separator` between the words.
std::string canonical(std::string_view header, char separator) {
  std::string name;
  bool word_starts = true;
  for (const char c : header) {
    name += c == '-' ? separator : (word_starts ? to_upper : to_lower)(c);
    word_starts = c == '-';
  }
  return name;
}

/// base/crypto.hpp would bring OpenSSL into the static program.
std::string base64(std::string_view bytes) {
  namespace beast = boost::beast::detail::base64;
  std::string text(beast::encoded_size(bytes.size()), '\0');
  beast::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

}  // namespace

void add_request_variables(StringMap& environment, const http::Head& request) {
  StringMap variables;
  for (const auto [name, value] : request.headers) {
    variables.emplace("Http_" + canonical(name, '_'), value);
  }
  // No header may pose as one of ours, or as the http_proxy that some libraries read in any case.
  for (const auto* reserved : {"Http_Proxy", "Http_Query"}) variables.erase(reserved);
  variables["Http_Method"] = request.method;
  const auto path = http::percent_decode(request.path());
  variables["Http_Path"] = path && !path->contains('\0') ? *path : std::string(request.path());
  if (!request.query().empty()) variables["Http_Query"] = request.query();
  variables["Http_ContentLength"] = variables["Http_Content_Length"] =
      request.chunked ? "-1" : std::to_string(request.content_length.value_or(0));
  environment.merge(variables);  // What the function's owner set wins over what a caller sends.
}

std::string marshal_request(const http::Head& request, std::string_view body) {
  JsonObject headers;
  for (const auto [name, value] : request.headers) {
    array_at(headers, canonical(name, '-')).emplace_back(mend_utf8(value));
  }
  return to_string(
      JsonObject{{"header", std::move(headers)}, {"body", JsonObject{{"raw", base64(body)}}}});
}

}  // namespace davit::watchdog
