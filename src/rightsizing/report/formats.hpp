#pragma once

#include "base/metrics.hpp"
#include "rightsizing/report/report.hpp"

namespace davit::rightsizing {

/// CPU is in millicores and memory in bytes.
JsonObject to_json(const Report& report);

/// A row for each container, in millicores and MiB. No cell is one that a spreadsheet would run.
std::string to_csv(const Report& report);

/// One page that loads nothing and has no script. The report should be made `with_usage`.
std::string to_html(const Report& report);

/// The advice as YAML documents, one for each owner that has something to change.
std::string to_patches(const Report& report);

void write_metrics(const Report& report, MetricsPage& page);

}  // namespace davit::rightsizing
