#pragma once

#include "rightsizing/pass/past.hpp"

namespace davit::rightsizing {

/// Reads a namespace's last ten days from Prometheus. `pods` tells how large the replies will be.
Task<Result<Ledger>> read_past(usage::Prometheus& prometheus, std::string ns, Heirs heirs,
                               std::size_t pods);

}  // namespace davit::rightsizing
