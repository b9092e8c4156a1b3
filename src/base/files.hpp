#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.hpp"

namespace davit {

using Path = std::filesystem::path;

constexpr std::size_t max_file_bytes = std::size_t{32} << 20U;

/// The bytes of a file, or of standard input for "-".
Result<std::string> read_file(const Path& path, std::size_t limit = max_file_bytes);

/// A file that a person saved, as UTF-8 with no byte order mark. UTF-16 is converted.
Result<std::string> read_text_file(const Path& path);
Result<std::string> decode_text(std::string_view bytes);

/// Replaces a file whole or not at all, readable by its owner alone. Makes missing folders.
Result<> write_private_file(const Path& path, std::string_view content);

/// An environment variable, or empty text.
std::string environment_variable(const std::string& name);

}  // namespace davit
