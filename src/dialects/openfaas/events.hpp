#pragma once

#include "base/field.hpp"
#include "workload/events.hpp"

namespace davit::openfaas {

/// The annotations about a function's queue, retries and triggers.
Events read_events(const Field& annotations);

}  // namespace davit::openfaas
