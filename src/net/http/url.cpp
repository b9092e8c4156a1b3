#include "net/http/url.hpp"

#include <boost/url.hpp>
#include <boost/url/src.hpp>

namespace davit::http {

namespace urls = boost::urls;

Result<Url> parse_url(std::string_view text) {
  const auto parsed = urls::parse_uri(text);
  const bool web = parsed && (parsed->scheme_id() == urls::scheme::http ||
                              parsed->scheme_id() == urls::scheme::https);
  // The other message would repeat the password.
  if (web ? parsed->has_userinfo() : text.contains('@')) {
    return fail(Fault::invalid, "a URL must not hold a user or password");
  }
  // Boost's own port_number wraps around.
  const auto port = web && parsed->has_port() ? parse_integer(parsed->port()).value_or(0) : 1;
  if (!web || parsed->encoded_host().empty() || port < 1 || port > 65535) {
    return fail(Fault::invalid, "{} is not a URL such as http://127.0.0.1:8080", quote(text));
  }
  Url url{.tls = parsed->scheme_id() == urls::scheme::https,
          .address = {parsed->host_address(), parsed->port_number()},
          .authority = std::string(parsed->encoded_host_and_port()),
          .path = std::string(parsed->encoded_path())};
  if (url.address.port == 0) url.address.port = url.tls ? 443 : 80;
  while (url.path.ends_with('/')) url.path.pop_back();
  return url;
}

UrlParts split_url(std::string_view text) {
  const std::size_t host = text.size() - cut(text, "://").after.size();
  const std::string_view origin = text.substr(0, text.find_first_of("/?#", host));
  const std::string_view rest = cut(text.substr(origin.size()), "#").before;
  return {origin, fmt::format("{}{}", rest.starts_with('/') ? "" : "/", rest)};
}

std::string percent_encode(std::string_view text) {
  return urls::encode(text, urls::unreserved_chars);
}

std::optional<std::string> percent_decode(std::string_view text) {
  const auto encoded = urls::make_pct_string_view(text);
  if (!encoded) return std::nullopt;
  return encoded->decode();
}

StringMap parse_query(std::string_view query) {
  StringMap parameters;
  for (std::string& pair : split(query, '&')) {
    std::ranges::replace(pair, '+', ' ');
    const auto halves = cut(pair, "=");
    parameters.emplace(percent_decode(halves.before).value_or(std::string(halves.before)),
                       percent_decode(halves.after).value_or(std::string(halves.after)));
  }
  return parameters;
}

std::string with_query(std::string path, const StringMap& parameters) {
  for (const auto& [name, value] : parameters) {
    if (value.empty()) continue;
    path += fmt::format("{}{}={}", path.contains('?') ? '&' : '?', percent_encode(name),
                        percent_encode(value));
  }
  return path;
}

}  // namespace davit::http
