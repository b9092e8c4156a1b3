#pragma once

#include "base/names.hpp"
#include "net/http/message.hpp"
#include "routes/endpoint.hpp"
#include "routes/endpoints/nats_client.hpp"

namespace davit::loops {

/// One function's interest in one topic of one broker.
struct Subscription {
  Key function;
  std::string broker;  // kafka, nats, mqtt or none.
  std::string topic;
  auto operator<=>(const Subscription&) const = default;
};

/// The brokers that the operator has named.
struct Brokers {
  routes::BrokerAccess kafka;
  bool kafka_tls = false;
  std::string kafka_mechanism = "PLAIN";
  routes::BrokerAccess mqtt;
  std::shared_ptr<routes::NatsClient> nats;

  /// `kafka:orders` is on one broker, and `orders` on each that there is.
  std::vector<Subscription> subscriptions(const Key& function, const Strings& topics) const;
  Result<std::unique_ptr<routes::Source>> open(const Subscription& subscription) const;
};

/// What a function is told of a message.
struct Envelope {
  http::Headers headers;
  std::string id;  // The same whenever the message comes, or empty if the broker has none for it.
};
Envelope envelope_of(const Subscription& subscription, const routes::Message& message);

}  // namespace davit::loops
