#pragma once

#include "base/text.hpp"

namespace davit::http {

/// Whether text can be a method, or the name of a header.
inline bool is_token(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return is_alphanumeric(c) || std::string_view("!#$%&'*+-.^_`|~").contains(c);
  });
}

}  // namespace davit::http
