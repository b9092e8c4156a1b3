#pragma once

#include "rightsizing/report/report.hpp"

namespace davit::cli {

/// The rows, and below them the totals.
std::string format_report(const rightsizing::Report& report);

}  // namespace davit::cli
