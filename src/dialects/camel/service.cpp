// The Service, and the container's ports.

#include "dialects/camel/manifest.hpp"
#include "workload/pod_parts.hpp"
#include "workload/pod_plan.hpp"

namespace davit::camel {
namespace {

/// `name;port[;protocol]`, with a second port in it for a Service.
std::optional<JsonObject> read_port(const Field& entry,
                                    std::initializer_list<const char*> numbers) {
  const Strings parts = split(entry.text(), ';');
  JsonObject port;
  bool valid = parts.size() > numbers.size() && parts.size() <= numbers.size() + 2;
  if (valid) {
    port["name"] = parts[0];
    for (std::size_t i = 1; const char* key : numbers) {
      const std::int64_t number = parse_integer(parts[i++]).value_or(0);
      valid &= number > 0 && number <= UINT16_MAX;
      port[key] = number;
    }
    const std::string protocol =
        parts.size() > numbers.size() + 1 ? uppercase(parts.back()) : "TCP";
    port["protocol"] = protocol;
    valid &= is_dns_label(parts[0]) && is_one_of(protocol, {"TCP", "UDP", "SCTP"});
  }
  if (valid) return port;
  entry.error("{} is not of the form name;{}[;protocol]", quote(entry.text()),
              fmt::join(numbers, ";"));
  return std::nullopt;
}

}  // namespace

void add_service(Workload& workload, const Manifest& manifest) {
  const Traits::Trait container = manifest.traits["container"];
  const Traits::Trait trait = manifest.traits["service"];
  // Nothing can be told of the routes inside an image, so there `enabled` alone asks for one.
  const bool is_forced = trait.enabled(false) && (!trait["auto"].flag().value_or(true) ||
                                                  manifest.runner.way == Runner::Way::image);
  const bool serves = manifest.routes.with_kamelets.serves_http() || is_forced;
  const bool has_service =
      trait.enabled() && !workload.schedule && (serves || trait["ports"].present());
  const std::string port_name = container.text("portName", "http");

  JsonArray container_ports;
  JsonArray service_ports;
  if (container["expose"].flag().value_or(serves && !workload.schedule)) {
    container_ports.emplace_back(JsonObject{{"name", port_name},
                                            {"containerPort", container.number("port", 8080)},
                                            {"protocol", "TCP"}});
    service_ports.emplace_back(JsonObject{{"name", container.text("servicePortName", "http")},
                                          {"port", container.number("servicePort", 80)},
                                          {"targetPort", port_name},
                                          {"protocol", "TCP"}});
  }
  for (const Field& entry : container["ports"].items()) {
    if (auto port = read_port(entry, {"containerPort"})) put_by_key(container_ports, "name", *port);
  }
  for (const Field& entry : trait["ports"].items()) {
    if (auto port = read_port(entry, {"port", "targetPort"}))
      put_by_key(service_ports, "name", *port);
  }
  set_unless_empty(main_container(workload.pod), "ports", std::move(container_ports));

  workload.service.reset();
  if (!has_service || service_ports.empty()) return;
  StringMap labels = trait["labels"].text_map();
  labels.erase(std::string(integration_label));
  labels["camel.apache.org/service.type"] = "user";
  JsonObject& service = workload.service.emplace();
  object_at(service, "metadata")["labels"] = to_json(labels);
  set_unless_empty(object_at(service, "metadata"), "annotations",
                   to_json(trait["annotations"].text_map()));
  service["spec"] = JsonObject{
      {"type",
       trait.text("type", trait["nodePort"].flag().value_or(false) ? "NodePort" : "ClusterIP")},
      {"ports", std::move(service_ports)}};
}

}  // namespace davit::camel
