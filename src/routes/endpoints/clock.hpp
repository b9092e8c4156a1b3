#pragma once

#include "routes/endpoint.hpp"

namespace davit::routes {

/// For `timer` and `cron`. With `once`, it fires now and never again, as a Job needs.
std::unique_ptr<Source> make_clock(const dsl::Endpoint& endpoint, bool once);

/// Sleeps until the wall clock shows `time`, even if it is set meanwhile. False on a stop.
Task<bool> sleep_until_shown(Timestamp time, Stopping& stopping);

}  // namespace davit::routes
