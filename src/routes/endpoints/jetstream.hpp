#pragma once

#include "routes/endpoints/nats_client.hpp"

// JetStream's protocol, which is requests on NATS. libnats's own calls for it block.
namespace davit::routes::jetstream {

/// A message that is not acknowledged or renewed for this long is delivered again.
constexpr Duration ack_wait = 20s;

/// Calls `$JS.API.<route>`. What is missing is `not_found`, a name in use is `conflict`, and a
/// server without JetStream is `unsupported`.
Task<Result<Json>> call(NatsClient& client, std::string route, JsonObject body = {});

/// Ends once a stream has the message. Of those with the same `once`, it keeps the first. Fails
/// with `too_many` if the stream is at a limit of its own.
Task<Result<>> publish(NatsClient& client, std::string subject, std::string body,
                       std::string once = {});

struct Consumer {
  std::string stream;
  std::string name;
  std::string subject;
  bool only_new = false;  // Passes over what the stream holds when the consumer is first made.
};

/// Up to `most` messages. With no `wait`, only those that are ready now.
Task<Result<std::vector<NatsMessage>>> pull(NatsClient& client, Consumer consumer, int most,
                                            Duration wait = {});
/// Makes a durable consumer, unless it exists.
Task<Result<>> create(NatsClient& client, Consumer consumer);

/// What a message's reply subject says of it.
struct Delivery {
  int count = 1;
  std::int64_t sequence = 0;
  std::int64_t stored_at = 0;

  static Delivery of(std::string_view reply);
};

// Each ends once the server has confirmed it.
Task<Result<>> acknowledge(NatsClient& client, std::string reply);
Task<Result<>> renew(NatsClient& client, std::string reply);
Task<Result<>> postpone(NatsClient& client, std::string reply, Duration wait);

}  // namespace davit::routes::jetstream
