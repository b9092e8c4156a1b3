#pragma once

#include "routes/endpoint.hpp"
#include "routes/evaluator.hpp"

namespace davit::routes {

Result<std::unique_ptr<Source>> make_file_source(const dsl::Endpoint& endpoint,
                                                 Evaluator& evaluator);
Result<std::shared_ptr<Sink>> make_file_sink(const dsl::Endpoint& endpoint, Evaluator& evaluator);

}  // namespace davit::routes
