#pragma once

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"
#include "net/socket.hpp"

namespace davit::http {

struct Url {
  bool tls = false;
  net::Address address;
  std::string authority;  // For the Host header.
  std::string path;       // Encoded, with no slash at the end.
};

Result<Url> parse_url(std::string_view text);

/// A URL as it was written, cut after its host.
struct UrlParts {
  std::string_view origin;
  std::string target;  // The path and query, from a slash on.
};
UrlParts split_url(std::string_view text);

/// Encodes all but unreserved characters, for a path segment or a query value.
std::string percent_encode(std::string_view text);
std::optional<std::string> percent_decode(std::string_view text);

/// The decoded parameters. Of a repeated one, the first counts.
StringMap parse_query(std::string_view query);
/// `path?a=1&b=2`, without the parameters that are empty.
std::string with_query(std::string path, const StringMap& parameters);

}  // namespace davit::http
