#include "dialects/mesh/details.hpp"

#include "base/quantity.hpp"
#include "dialects/mesh/topics.hpp"

namespace davit::mesh {
namespace {

constexpr std::string_view identity_class =
    "org.apache.pulsar.functions.api.utils.IdentityFunction";
constexpr std::string_view window_class =
    "org.apache.pulsar.functions.windowing.WindowFunctionExecutor";
constexpr std::string_view batch_class =
    "org.apache.pulsar.functions.source.batch.BatchSourceExecutor";

/// A protobuf message, which leaves out fields that have their zero value.
JsonObject message(const JsonObject& fields) {
  JsonObject kept;
  for (const auto& [key, value] : fields) {
    if (!value.is_number() || View(value).number() != 0) set_unless_empty(kept, key, value);
  }
  return kept;
}

/// Protobuf writes 64-bit integers as text.
std::string long_text(double number) { return number > 0 ? fmt::format("{:.0f}", number) : ""; }
std::string embedded(View value) { return value.exists() ? to_canonical_string(value.json()) : ""; }

/// An enum's name, or nothing for its first value.
std::string unless(std::string_view first, std::string name) {
  return name == first ? "" : std::move(name);
}

double requested(const Component& component, std::string_view resource) {
  return quantity_of(component["resources"]["requests"][resource]).value_or(0);
}

JsonObject crypto_spec(View config) {
  return message({{"cryptoKeyReaderClassName", config["cryptoKeyReaderClassName"].text()},
                  {"cryptoKeyReaderConfig", embedded(config["cryptoKeyReaderConfig"])},
                  {"producerEncryptionKeyName", config["encryptionKeys"].json()},
                  {"producerCryptoFailureAction",
                   unless("FAIL", config["producerCryptoFailureAction"].string())},
                  {"consumerCryptoFailureAction",
                   unless("FAIL", config["consumerCryptoFailureAction"].string())}});
}

JsonObject input_specs(View input) {
  JsonObject specs;
  for (const auto& [topic, json] : inputs_of(input)) {
    const View settings = json;
    JsonObject spec = message({{"schemaType", settings["schemaType"].text()},
                               {"serdeClassName", settings["serdeClassname"].text()},
                               {"isRegexPattern", settings["isRegexPattern"].flag()},
                               {"schemaProperties", settings["schemaProperties"].json()},
                               {"consumerProperties", settings["consumerProperties"].json()},
                               {"cryptoSpec", crypto_spec(settings["cryptoConfig"])}});
    if (const View size = settings["receiverQueueSize"]; size.exists()) {
      object_at(spec, "receiverQueueSize")["value"] = size.integer();
    }
    specs[topic] = std::move(spec);
  }
  return specs;
}

std::string_view subscription_type(const Component& spec) {
  if (spec["retainOrdering"].flag() || spec["processingGuarantee"].text() == "effectively_once") {
    return "FAILOVER";
  }
  return spec["retainKeyOrdering"].flag() ? "KEY_SHARED" : "";
}

JsonObject consumer_of(const Component& spec) {
  const View nack_delay = spec[spec.kind == sink_kind ? "negativeAckRedeliveryDelayMs" : "timeout"];
  return message(
      {{"typeClassName", spec["input"]["typeClassName"].text()},
       {"subscriptionType", subscription_type(spec)},
       {"inputSpecs", input_specs(spec["input"])},
       {"timeoutMs", long_text(spec["timeout"].number())},
       {"subscriptionName", spec["subscriptionName"].text()},
       {"cleanupSubscription", spec["cleanupSubscription"].flag()},
       {"subscriptionPosition", spec["subscriptionPosition"].text() == "latest" ? "" : "EARLIEST"},
       {"negativeAckRedeliveryDelayMs", long_text(nack_delay.number())},
       {"skipToLatest", spec["skipToLatest"].flag()}});
}

JsonObject producer_of(const Component& spec) {
  const View output = spec["output"];
  const View producer = output["producerConf"];
  const Json schema =
      parse_json(output["customSchemaSinks"][output["topic"].text()].text()).value_or(Json());
  return message(
      {{"typeClassName", output["typeClassName"].text()},
       {"topic", output["topic"].text()},
       {"serDeClassName", output["sinkSerdeClassName"].text()},
       {"schemaType", output["sinkSchemaType"].text(View(schema)["schemaType"].text())},
       {"schemaProperties", View(schema)["schemaProperties"].json()},
       {"consumerProperties", View(schema)["consumerProperties"].json()},
       {"forwardSourceMessageProperty", spec["forwardSourceMessageProperty"].flag()},
       {"producerSpec",
        message({{"maxPendingMessages", producer["maxPendingMessages"].integer()},
                 {"maxPendingMessagesAcrossPartitions",
                  producer["maxPendingMessagesAcrossPartitions"].integer()},
                 {"useThreadLocalProducers", producer["useThreadLocalProducers"].flag()},
                 {"batchBuilder", producer["batchBuilder"].text()},
                 {"compressionType", unless("LZ4", producer["compressionType"].string())},
                 {"cryptoSpec", crypto_spec(producer["cryptoConfig"])}})}});
}

/// A sink's or source's own code and settings.
struct Connector {
  std::string builtin;
  std::string class_name;
  Json configs;

  void run_in_batches(View batch) {
    if (!batch.exists()) return;
    if (!configs.is_object()) configs = JsonObject();
    configs.get_object()["__BATCHSOURCECONFIGS__"] = embedded(batch);
    configs.get_object()["__BATCHSOURCECLASSNAME__"] = std::exchange(class_name, batch_class);
  }

  void add_to(JsonObject& side) const {
    set_unless_empty(side, "builtin", Json(builtin));
    set_unless_empty(side, "className", Json(class_name));
    set_unless_empty(side, "configs", Json(embedded(configs)));
  }
};

/// A Function may have a connector in place of its input or output. Manifests that were converted
/// from Pulsar's own format have its identity among its settings, and those one level deeper.
void add_inner_connector(JsonObject& side, View given, std::string_view type_key) {
  if (!given.exists()) return;
  const View settings = given["configs"];
  Connector connector{std::string(given[type_key].text(settings["builtin"].text())),
                      std::string(given["className"].text(settings["className"].text()))};
  if (connector.builtin.empty())
    connector.builtin = cut(settings["archive"].text(), "builtin://").after;
  JsonObject configs = settings["configs"].members();
  for (const auto& [key, value] : settings.members()) configs[key] = value;
  for (const auto* key : {"configs", "archive", "builtin", "className", "typeClassName"})
    configs.erase(key);
  if (type_key == "sinkType" && !connector.builtin.empty())
    configs.emplace(type_key, connector.builtin);
  if (!configs.empty()) connector.configs = std::move(configs);
  connector.run_in_batches(given["batchSourceConfig"]);
  connector.add_to(side);
  const auto type = given["typeClassName"].text(settings["typeClassName"].text());
  if (!type.empty() && side["typeClassName"] == "[B") side["typeClassName"] = type;
}

void add_function(JsonObject& details, const Component& spec) {
  details["className"] = spec["className"].text();
  Json config = spec["funcConfig"].json();
  if (spec["windowConfig"].exists()) {
    JsonObject window = spec["windowConfig"].members();
    window["actualWindowFunctionClassName"] =
        std::exchange(details["className"], Json(window_class));
    if (!config.is_object()) config = JsonObject();
    config.get_object()["__WINDOWCONFIGS__"] = std::move(window);
  }
  details["userConfig"] = embedded(config);
  add_inner_connector(details["source"].emplace_object() = consumer_of(spec), spec["sourceConfig"],
                      "sourceType");
  add_inner_connector(details["sink"].emplace_object() = producer_of(spec), spec["sinkConfig"],
                      "sinkType");
}

void add_connector(JsonObject& details, const Component& spec) {
  const bool is_sink = spec.kind == sink_kind;
  Connector connector{.class_name = spec["className"].string(),
                      .configs = spec[is_sink ? "sinkConfig" : "sourceConfig"].json()};
  if (!is_sink) details["userConfig"] = embedded(connector.configs);
  connector.run_in_batches(spec["batchSourceConfig"]);
  details["className"] = identity_class;
  details[is_sink ? "source" : "sink"] = is_sink ? consumer_of(spec) : producer_of(spec);
  JsonObject& own = object_at(details, spec.kind.word);
  own["typeClassName"] = spec[is_sink ? "input" : "output"]["typeClassName"].text();
  connector.add_to(own);
}

/// The client's own default would hold the slashes of the default subscription name.
std::string dead_letter_topic(const Component& spec) {
  if (!spec["deadLetterTopic"].text().empty() || spec["maxMessageRetry"].integer() <= 0 ||
      !spec["subscriptionName"].text().empty()) {
    return spec["deadLetterTopic"].string();
  }
  return fmt::format("{}-{}-{}-DLQ", spec["tenant"].text(), spec["namespace"].text(),
                     spec["name"].text());
}

std::string_view instance_log_topic(const Component& spec) {
  return has_log_sidecar(spec) ? "" : spec["logTopic"].text();
}

}  // namespace

bool has_log_sidecar(const Component& component) {
  return !component["logTopic"].text().empty() && component["logTopicAgent"].text() == "sidecar";
}

std::string function_details(const Component& component, int parallelism) {
  const Component& spec = component;
  JsonObject details{
      {"tenant", spec["tenant"].text()},
      {"namespace", spec["namespace"].text()},
      {"name", spec["name"].text()},
      {"componentType", uppercase(spec.kind.word)},
      {"runtime", spec.package.runtime == Package::Runtime::python ? "PYTHON" : ""},
      {"runtimeFlags", spec["runtimeFlags"].text()},
      {"logTopic", instance_log_topic(spec)},
      {"processingGuarantees",
       unless("ATLEAST_ONCE", uppercase(spec["processingGuarantee"].text()))},
      {"secretsMap", embedded(spec["secretsMap"])},
      {"autoAck", spec["autoAck"].flag()},
      {"parallelism", parallelism},
      {"retainOrdering", spec["retainOrdering"].flag()},
      {"retainKeyOrdering", spec["retainKeyOrdering"].flag()},
      {"resources", message({{"cpu", requested(spec, "cpu")},
                             {"ram", long_text(requested(spec, "memory"))},
                             {"disk", long_text(requested(spec, "storage"))}})},
      {"retryDetails", message({{"maxMessageRetries", std::max(0, spec["maxMessageRetry"].count())},
                                {"deadLetterTopic", dead_letter_topic(spec)}})}};
  if (spec.kind == function_kind) {
    add_function(details, spec);
  } else {
    add_connector(details, spec);
  }
  return to_canonical_string(message(details));
}

std::string go_configuration(const Component& component, int parallelism) {
  constexpr std::array<std::string_view, 4> guarantees = {"atleast_once", "atmost_once",
                                                          "effectively_once", "manual"};
  constexpr int go_runtime = 3;
  const Component& spec = component;
  const JsonObject inputs = inputs_of(spec["input"]);
  const auto& [topic, settings] = *inputs.begin();
  return to_canonical_string(JsonObject{
      {"funcVersion", "0"},
      {"maxBufTuples", 100},
      {"port", grpc_port},
      {"metricsPort", metrics_port},
      {"expectedHealthCheckInterval", -1},
      {"clusterName", spec["clusterName"].text()},
      {"tenant", spec["tenant"].text()},
      {"nameSpace", spec["namespace"].text()},
      {"name", spec["name"].text()},
      {"logTopic", instance_log_topic(spec)},
      {"processingGuarantees",
       std::ranges::find(guarantees, spec["processingGuarantee"].text()) - guarantees.begin()},
      {"runtime", go_runtime},
      {"autoAck", spec["autoAck"].flag()},
      {"parallelism", parallelism},
      {"timeoutMs", spec["timeout"].integer()},
      {"subscriptionName", spec["subscriptionName"].text()},
      {"cleanupSubscription", spec["cleanupSubscription"].flag()},
      {"sourceSpecsTopic", std::string_view(topic)},
      {"isRegexPatternSubscription", View(settings)["isRegexPattern"].flag()},
      {"sinkSpecsTopic", spec["output"]["topic"].text()},
      {"cpu", requested(spec, "cpu")},
      {"ram", static_cast<std::int64_t>(requested(spec, "memory"))},
      {"disk", static_cast<std::int64_t>(requested(spec, "storage"))},
      {"maxMessageRetries", spec["maxMessageRetry"].integer()},
      {"deadLetterTopic", dead_letter_topic(spec)},
      {"userConfig", embedded(spec["funcConfig"])}});
}

}  // namespace davit::mesh
