#pragma once

#include "base/text.hpp"

namespace davit::cli {

/// The files of a new function in one language, by name. Its stack file is among them.
StringMap template_files(std::string_view language, std::string_view name);

}  // namespace davit::cli
