#include "loops/brokers.hpp"

#include "dsl/endpoint.hpp"
#include "net/http/token.hpp"
#include "routes/endpoints/http_headers.hpp"
#include "routes/endpoints/kafka.hpp"
#include "routes/endpoints/mqtt.hpp"
#include "routes/endpoints/nats.hpp"

namespace davit::loops {
namespace {

/// What the broker keeps the subscription's place under, so it must never change.
std::string durable_name(const Subscription& subscription) {
  return fmt::format("davit_{}_{}_{:016x}", subscription.function.ns, subscription.function.name,
                     stable_hash(subscription.topic));
}

bool is_kafka_topic(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return is_alphanumeric(c) || c == '-' || c == '_' || c == '.';
  });
}

Result<std::unique_ptr<routes::Source>> open_kafka(const Brokers& brokers,
                                                   const Subscription& subscription) {
  if (!is_kafka_topic(subscription.topic)) {
    return fail(Fault::invalid, "{} is not a Kafka topic", quote(subscription.topic));
  }
  const dsl::Uri uri{"kafka",
                     subscription.topic,
                     {{"brokers", brokers.kafka.url},
                      {"groupId", durable_name(subscription)},
                      {"autoOffsetReset", "earliest"},
                      {"autoCommitIntervalMs", "1000"},
                      {"breakOnFirstError", "true"},
                      {"sessionTimeoutMs", "15000"},
                      {"maxPollIntervalMs", "86400000"}}};  // One record may take all its retries.
  TRY_LET(endpoint, dsl::to_endpoint(uri, dsl::Role::consumer, {}));
  // These are set afterwards, so that a password is never read as a placeholder.
  const routes::BrokerAccess& access = brokers.kafka;
  const bool tls = brokers.kafka_tls || !access.authority.empty();
  const std::string transport = tls ? "SSL" : "PLAINTEXT";
  endpoint.options["securityProtocol"] = access.user.empty() ? transport : "SASL_" + transport;
  endpoint.options["sslTruststoreLocation"] = access.authority.string();
  if (!access.user.empty()) {
    endpoint.options["saslMechanism"] = brokers.kafka_mechanism;
    endpoint.options["saslUsername"] = access.user;
    endpoint.options["saslPassword"] = access.password;
  }
  return routes::make_kafka_source(endpoint);
}

Result<std::unique_ptr<routes::Source>> open_nats(routes::NatsClient& client,
                                                  const Subscription& subscription) {
  // It would be sent other functions' calls, and then its own, without end.
  const std::string_view first = cut(subscription.topic, ".").before;
  if (is_one_of(first, {"*", ">", "davit", "_INBOX"}) || first.starts_with('$')) {
    return fail(Fault::invalid, "{} would match the queue's own subjects",
                quote(subscription.topic));
  }
  return routes::make_nats_source(client, subscription.topic, durable_name(subscription));
}

}  // namespace

std::vector<Subscription> Brokers::subscriptions(const Key& function, const Strings& topics) const {
  std::vector<Subscription> all;
  for (const std::string& topic : topics) {
    if (const auto halves = cut(topic, ":");
        halves.found && is_one_of(halves.before, {"kafka", "nats", "mqtt"})) {
      all.push_back({function, std::string(halves.before), std::string(halves.after)});
      continue;
    }
    const std::size_t before = all.size();
    if (!kafka.url.empty()) all.push_back({function, "kafka", topic});
    if (nats) all.push_back({function, "nats", topic});
    if (!mqtt.url.empty()) all.push_back({function, "mqtt", topic});
    if (all.size() == before) all.push_back({function, "none", topic});  // So that it is told of.
  }
  return all;
}

Result<std::unique_ptr<routes::Source>> Brokers::open(const Subscription& subscription) const {
  const std::string& broker = subscription.broker;
  if (broker == "kafka" && !kafka.url.empty()) return open_kafka(*this, subscription);
  if (broker == "nats" && nats) return open_nats(*nats, subscription);
  if (broker == "mqtt" && !mqtt.url.empty()) {
    return routes::make_mqtt_source(mqtt, subscription.topic, durable_name(subscription));
  }
  return fail(Fault::unsupported,
              "Davit lacks its broker; give --kafka-brokers, --nats-url or --mqtt-url");
}

Envelope envelope_of(const Subscription& subscription, const routes::Message& message) {
  constexpr std::size_t most_header_bytes = std::size_t{16} << 10U;
  constexpr std::size_t most_headers = 64;
  Envelope envelope;
  // A message must not be able to make a request that the gateway would refuse.
  const auto add = [&](std::string_view name, const routes::Value& value) {
    const std::string text = one_line(value.text());
    const bool fits =
        envelope.headers.lines().size() + name.size() + text.size() < most_header_bytes &&
        envelope.headers.size() < most_headers;
    if (fits && !value.is_null() && http::is_token(name) && !envelope.headers.find(name)) {
      envelope.headers.add(name, text);
    }
  };
  const dsl::Fields& fields = message.headers;
  add("X-Connector", subscription.broker + "-connector");
  for (const auto* name : {"CamelKafkaTopic", "CamelNatsSubject", "CamelMqttTopic"}) {
    add("X-Topic", fields[name]);
  }
  add("X-Kafka-Partition", fields["CamelKafkaPartition"]);
  add("X-Kafka-Offset", fields["CamelKafkaOffset"]);
  add("X-Kafka-Key", fields["CamelKafkaKey"]);
  for (const auto& [name, value] : fields) {
    if (!routes::is_camel_header(name)) add(name, value);
  }
  const std::string place = subscription.broker == "kafka"
                                ? fmt::format("{}-{}", fields["CamelKafkaPartition"].text(),
                                              fields["CamelKafkaOffset"].text())
                                : fields["CamelNatsMessageId"].text();
  if (!place.empty()) envelope.id = durable_name(subscription) + "-" + place;
  return envelope;
}

}  // namespace davit::loops
