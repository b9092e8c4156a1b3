#pragma once

#include "routes/endpoint.hpp"
#include "routes/journal.hpp"

namespace davit::routes {

std::shared_ptr<Sink> make_log_sink(const dsl::Endpoint& endpoint, Journal& journal);

}  // namespace davit::routes
