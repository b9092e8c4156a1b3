#include "dsl/settings.hpp"

namespace davit::dsl {
namespace {

constexpr std::array<std::string_view, 7> own_keys = {"camel.main.durationMaxMessages",
                                                      "camel.main.durationMaxSeconds",
                                                      "camel.main.durationMaxIdleSeconds",
                                                      "camel.main.shutdownTimeout",
                                                      "camel.server.enabled",
                                                      "camel.server.host",
                                                      "camel.server.port"};

// Components' and Kamelets' are checked where they are used. The rest are about loading routes,
// tools and monitoring, which the engine does in its own way.
constexpr std::array<std::string_view, 12> harmless_prefixes = {
    "camel.component.",  "camel.kamelet.",      "camel.main.name", "camel.main.routesinclude",
    "camel.main.cloud",  "camel.main.jmx",      "camel.jbang.",    "camel.health.",
    "camel.management.", "camel.server.health", "camel.metrics.",  "camel.k."};

Result<std::string> text_of(const Properties& properties, std::string_view key) {
  for (const auto& [name, value] : properties.values) {
    if (plain_name(name) == plain_name(key)) return properties.resolve(*properties.find(name));
  }
  return std::string(properties.variable(key).value_or(""));
}

Result<std::int64_t> count_of(const Properties& properties, std::string_view key,
                              std::int64_t otherwise = 0) {
  TRY_LET(text, text_of(properties, key));
  const auto number = text.empty() ? otherwise : parse_integer(trim(text));
  if (!number || *number > INT32_MAX) {
    return fail(Fault::invalid, "{}: {} is not a whole number", key, quote(text));
  }
  return std::max<std::int64_t>(*number, 0);
}

}  // namespace

Result<Settings> read_settings(const Properties& properties) {
  TRY_LET(messages, count_of(properties, "camel.main.durationMaxMessages"));
  TRY_LET(seconds, count_of(properties, "camel.main.durationMaxSeconds"));
  TRY_LET(idle, count_of(properties, "camel.main.durationMaxIdleSeconds"));
  TRY_LET(shutdown, count_of(properties, "camel.main.shutdownTimeout", 45));
  TRY_LET(enabled, text_of(properties, "camel.server.enabled"));
  TRY_LET(host, text_of(properties, "camel.server.host"));
  TRY_LET(port, text_of(properties, "camel.server.port"));
  return Settings{messages, 1s * seconds, 1s * idle, 1s * shutdown, enabled == "true", host, port};
}

Strings unknown_settings(const Properties& properties) {
  Strings unknown;
  for (const auto& [key, value] : properties.values) {
    const std::string plain = plain_name(key);
    const auto begins_it = [&](std::string_view prefix) { return plain.starts_with(prefix); };
    // No endpoint uses that component, and it would load more properties.
    const bool is_harmless = std::ranges::any_of(harmless_prefixes, begins_it) &&
                             !begins_it("camel.component.properties.");
    if (key.starts_with("camel.") && std::ranges::count(own_keys, plain, plain_name) == 0 &&
        !is_harmless) {
      unknown.push_back(key);
    }
  }
  return unknown;
}

}  // namespace davit::dsl
