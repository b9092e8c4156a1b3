#include "cli/client/gateway_url.hpp"

#include "base/text.hpp"

namespace davit::cli {

std::string normal_gateway_url(std::string_view url) {
  std::string normal = lowercase(trim(url));
  if (!normal.empty() && !normal.contains("://")) normal.insert(0, "http://");
  while (normal.ends_with('/')) normal.pop_back();
  return normal;
}

std::string choose_gateway_url(std::string_view flag, std::string_view file,
                               std::string_view environment) {
  for (const std::string_view given : {flag, file, environment}) {
    std::string url = normal_gateway_url(given);
    if (!url.empty() && url != default_gateway) return url;
  }
  return std::string(default_gateway);
}

}  // namespace davit::cli
