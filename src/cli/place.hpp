#pragma once

#include "base/yaml.hpp"

namespace davit::cli {

struct Place {
  std::string file;
  Position at;
};

}  // namespace davit::cli
