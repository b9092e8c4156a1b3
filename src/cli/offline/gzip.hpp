#pragma once

#include "base/files.hpp"

namespace davit::cli {

/// The bytes of a file, or of standard input for "-", unpacked if they are gzipped.
Result<std::string> read_maybe_gzipped(const Path& path, std::size_t limit);

/// Packs the bytes if the name ends in `.gz`.
Result<> write_maybe_gzipped(const Path& path, std::string_view bytes);

}  // namespace davit::cli
