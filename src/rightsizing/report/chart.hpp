#pragma once

#include "rightsizing/report/report.hpp"

namespace davit::rightsizing {

/// An SVG of a row's use against its request and advice. The page styles the classes `peak`,
/// `mean`, `request`, `advice` and `axis`.
std::string draw_chart(const Row& row, Resource resource);

}  // namespace davit::rightsizing
