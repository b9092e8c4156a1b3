#include "dsl/kamelet.hpp"

#include "base/yaml.hpp"

namespace davit::dsl {
namespace {

// A parameter that is not defined here sends its route to the JVM, which has the whole catalog.
constexpr std::string_view built_in = R"yaml(
timer-source:
  spec:
    definition:
      required: [message]
      properties: {message: {}, period: {default: 1000}, repeatCount: {}, contentType: {default: text/plain}}
    template:
      from:
        uri: timer:tick
        parameters: {period: "{{period}}", repeatCount: "{{?repeatCount}}"}
        steps:
          - setBody: {constant: "{{message}}"}
          - setHeader: {name: Content-Type, constant: "{{contentType}}"}
          - to: kamelet:sink

log-sink:
  spec:
    definition:
      properties:
        loggerName: {default: log-sink}
        showExchangePattern: {default: true}
        <<: &formatting
          level: "{{?level}}"
          logMask: "{{?logMask}}"
          multiline: "{{?multiline}}"
          showAllProperties: "{{?showAllProperties}}"
          showBody: "{{?showBody}}"
          showBodyType: "{{?showBodyType}}"
          showCachedStreams: "{{?showCachedStreams}}"
          showHeaders: "{{?showHeaders}}"
          showProperties: "{{?showProperties}}"
          showStreams: "{{?showStreams}}"
    template:
      from:
        uri: kamelet:source
        steps:
          - to:
              uri: log
              parameters:
                <<: *formatting
                loggerName: "{{loggerName}}"
                showExchangePattern: "{{showExchangePattern}}"

http-sink:
  spec:
    definition:
      required: [url]
      properties: {url: {}, method: {default: POST}}
    template:
      from:
        uri: kamelet:source
        steps:
          - removeHeader: {name: CamelHttpUri}
          - setHeader: {name: CamelHttpMethod, constant: "{{method}}"}
          - to: "http:{{url}}"

kafka-sink:
  spec:
    definition:
      required: [topic, bootstrapServers]
      properties: &connection
        bootstrapServers: {}
        <<: &login
          topic: "{{topic}}"
          saslAuthType: "{{?saslAuthType}}"
          saslUsername: "{{?saslUsername}}"
          saslPassword: "{{?saslPassword}}"
    template:
      from:
        uri: kamelet:source
        steps:
          - choice:
              when:
                - {simple: "${header.key}", steps: [setHeader: {name: CamelKafkaKey, header: key}]}
                - {simple: "${header.ce-key}", steps: [setHeader: {name: CamelKafkaKey, header: ce-key}]}
          - choice:
              when:
                - simple: ${header.partition-key}
                  steps: [setHeader: {name: CamelKafkaPartitionKey, header: partition-key}]
                - simple: ${header.ce-partitionkey}
                  steps: [setHeader: {name: CamelKafkaPartitionKey, header: ce-partitionkey}]
          - to: {uri: kafka, parameters: {<<: *login, brokers: "{{bootstrapServers}}"}}

kafka-source:
  spec:
    definition:
      required: [topic, bootstrapServers]
      properties:
        consumerGroup: {}
        deserializeHeaders: {default: true}
        <<:
          - *connection
          - &consuming
            allowManualCommit: "{{?allowManualCommit}}"
            autoCommitEnable: "{{?autoCommitEnable}}"
            autoOffsetReset: "{{?autoOffsetReset}}"
            pollOnError: "{{?pollOnError}}"
            topicIsPattern: "{{?topicIsPattern}}"
    template:
      from:
        uri: kafka
        parameters:
          <<: [*login, *consuming]
          brokers: "{{bootstrapServers}}"
          groupId: "{{?consumerGroup}}"
          deserializeHeaders: "{{deserializeHeaders}}"
        steps:
          - to: kamelet:sink
)yaml";

}  // namespace

View built_in_kamelet(std::string_view name) {
  static const Json kamelets = load_yaml(built_in).documents.at(0).json;
  return View(kamelets)[name];
}

}  // namespace davit::dsl
