#pragma once

#include "diagnosis/portrait.hpp"

// What a viewer may see. Only words that Davit or the scheduler wrote are kept: any others may
// quote a workload's settings, or what it has printed.
namespace davit::diagnosis {

Summary redacted(Summary summary);
Portrait redacted(Portrait portrait);

}  // namespace davit::diagnosis
