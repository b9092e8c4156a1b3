#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace davit {

std::string to_base64(std::string_view bytes);
std::optional<std::string> from_base64(std::string_view text);

/// Unguessable text, two hex digits for each byte.
std::string random_hex(std::size_t bytes);

std::string hmac_sha256_hex(std::string_view key, std::string_view message);

/// Compares in a time that does not tell how much of a guess was right.
bool secrets_equal(std::string_view a, std::string_view b);

}  // namespace davit
