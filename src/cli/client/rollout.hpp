#pragma once

#include "cli/client/rest_client.hpp"

namespace davit::cli {

/// Prints the progress of functions until each is ready or stalled, or time is up. True if all
/// became ready.
Task<bool> wait_until_ready(RestClient& client, std::vector<Key> functions, Duration timeout);

}  // namespace davit::cli
