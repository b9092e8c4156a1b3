#pragma once

#include "routes/endpoint.hpp"
#include "routes/endpoints/nats_client.hpp"

namespace davit::routes {

/// Where a JetStream stream holds `subject`, it reads through the durable consumer `name`, and
/// acknowledges a message once it is handled. Elsewhere it joins the queue group `name`, and NATS
/// keeps nothing for it. It sets CamelNatsSubject, and from a stream CamelNatsMessageId.
Result<std::unique_ptr<Source>> make_nats_source(NatsClient& client, std::string subject,
                                                 std::string name);

}  // namespace davit::routes
