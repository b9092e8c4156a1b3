#pragma once

#include <string>
#include <string_view>

namespace davit::cli {

constexpr std::string_view default_gateway = "http://127.0.0.1:8080";

/// The form under which logins are saved: lower case, with a scheme and no slash at the end.
std::string normal_gateway_url(std::string_view url);

/// The first of the three that is set. As in faas-cli, a flag or file that names the default counts
/// as unset: generated stack files all do, and OPENFAAS_URL has to win over them.
std::string choose_gateway_url(std::string_view flag, std::string_view file,
                               std::string_view environment);

}  // namespace davit::cli
