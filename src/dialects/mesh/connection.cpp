#include "dialects/mesh/connection.hpp"

namespace davit::mesh {
namespace {

/// A second cluster's variables and folders are kept apart from the first's.
struct Affixes {
  std::string_view variable;
  std::string_view folder;

  Setting from(std::string_view name, std::string otherwise = {}) const {
    return {std::move(otherwise), fmt::format("{}{}", variable, name)};
  }
};

void add_variables_from(Container& container, std::string_view source, View name,
                        const Affixes& affixes) {
  if (name.text().empty()) return;
  JsonObject entry;
  object_at(entry, source)["name"] = name.text();
  set_unless_empty(entry, "prefix", Json(affixes.variable));
  JsonArray& list = array_at(container.json, "envFrom");
  if (std::ranges::find(list, Json(entry)) == list.end()) list.emplace_back(std::move(entry));
}

void add_auth(Connection& connection, Container& container, View auth, bool has_secret,
              const Affixes& affixes) {
  if (const View oauth2 = auth["oauth2Config"]; oauth2.exists()) {
    const std::string file =
        container.mount_secret(oauth2["keySecretName"].text(), oauth2["keySecretKey"].text(),
                               fmt::format("/etc/oauth2{}", affixes.folder));
    // The clients of different languages spell these differently.
    JsonObject parameters{{"credentials_url", "file://" + file},
                          {"privateKey", file},
                          {"private_key", file},
                          {"issuerUrl", oauth2["issuerUrl"].text()},
                          {"issuer_url", oauth2["issuerUrl"].text()},
                          {"audience", oauth2["audience"].text()},
                          {"scope", oauth2["scope"].text()}};
    connection.auth_plugin = {std::string(oauth2_plugin)};
    connection.auth_parameters = {to_canonical_string(std::move(parameters))};
    connection.oauth2 = oauth2;
    connection.oauth2_key_file = file;
  } else if (const View generic = auth["genericAuth"]; generic.exists()) {
    connection.auth_plugin = {generic["clientAuthenticationPlugin"].string()};
    connection.auth_parameters = {generic["clientAuthenticationParameters"].string()};
  } else if (has_secret) {
    connection.auth_plugin = affixes.from("clientAuthenticationPlugin");
    connection.auth_parameters = affixes.from("clientAuthenticationParameters");
  }
}

void add_tls(Connection& connection, Container& container, View settings, const Affixes& affixes) {
  const View tls = settings["tlsConfig"];
  connection.tls = tls.exists() ? tls["enabled"].flag() : !settings["tlsSecret"].text().empty();
  if (!connection.tls) return;
  if (!tls.exists()) {
    connection.allow_insecure = affixes.from("tlsAllowInsecureConnection", "false");
    connection.verify_hostname = affixes.from("tlsHostnameVerificationEnable", "true");
    connection.trusted_certificates = affixes.from("tlsTrustCertsFilePath");
    return;
  }
  connection.allow_insecure = {fmt::to_string(tls["allowInsecure"].flag())};
  connection.verify_hostname = {fmt::to_string(tls["hostnameVerification"].flag())};
  if (!tls["certSecretName"].text().empty() && !tls["certSecretKey"].text().empty()) {
    connection.trusted_certificates = {
        container.mount_secret(tls["certSecretName"].text(), tls["certSecretKey"].text(),
                               fmt::format("/etc/tls/pulsar-functions{}", affixes.folder))};
  }
}

std::string auth_flags(Script& script, const Connection& connection) {
  if (!connection.auth_plugin.exists()) return {};
  const std::string plugin = connection.auth_plugin.word(script);
  return fmt::format(" --auth-plugin {} --auth-params {}", plugin,
                     connection.auth_parameters.word(script));
}

std::string trust_flag(Script& script, const Connection& connection) {
  const Setting& file = connection.trusted_certificates;
  return file.exists() ? " --tls-trust-cert-path " + file.word(script) : "";
}

std::string pulsarctl(Script& script, const Connection& connection) {
  script.line("export PATH=\"$PATH:/pulsar/bin\"");
  const std::string address = " --admin-service-url " + connection.admin_url.word(script);
  std::string command = "pulsarctl";
  if (connection.oauth2.exists()) {
    std::string login = "pulsarctl context set downloader" + address;
    login += " --key-file " + script.word(connection.oauth2_key_file);
    for (const auto& [flag, key] :
         {std::pair("issuer-endpoint", "issuerUrl"), std::pair("audience", "audience"),
          std::pair("scope", "scope")}) {
      const auto value = connection.oauth2[key].text();
      if (!value.empty()) login += fmt::format(" --{} {}", flag, script.word(value));
    }
    script.line("{} && pulsarctl oauth2 activate || exit", login);
  } else {
    // This fails, harmlessly, unless the parameters are OAuth2's.
    if (connection.auth_plugin.exists()) {
      script.line("pulsarctl oauth2 activate --auth-params {}",
                  connection.auth_parameters.word(script));
    }
    command += address + auth_flags(script, connection);
  }
  if (connection.tls) {
    command += " --tls-allow-insecure=" + connection.allow_insecure.word(script);
    command += " --tls-enable-hostname-verification=" + connection.verify_hostname.word(script);
  }
  return command + trust_flag(script, connection);
}

std::string pulsar_admin(Script& script, const Connection& connection) {
  std::string command = "/pulsar/bin/pulsar-admin --admin-url " + connection.admin_url.word(script);
  command += auth_flags(script, connection);
  if (connection.tls) {  // Its switches take no value.
    script.line("tls_switches=");
    script.line("[ {} = true ] && tls_switches=--tls-allow-insecure",
                connection.allow_insecure.word(script));
    script.line(
        "[ {} = true ] && tls_switches=\"$tls_switches --tls-enable-hostname-verification\"",
        connection.verify_hostname.word(script));
    command += " $tls_switches";
  }
  return command + trust_flag(script, connection);
}

}  // namespace

std::string Setting::word(Script& script) const {
  if (variable.empty()) return script.word(text);
  return text.empty() ? fmt::format("\"${}\"", variable)
                      : fmt::format("\"${{{}:-{}}}\"", variable, text);
}

Connection connect(Container& container, const Component& component, Connection::Use use) {
  const bool second =
      use == Connection::Use::packages && component["pulsarPackageService"].exists();
  const View settings = component[second ? "pulsarPackageService" : "pulsar"];
  const Affixes affixes = second ? Affixes{"PACKAGE_", "-package-service"} : Affixes();
  add_variables_from(container, "configMapRef", settings["pulsarConfig"], affixes);
  add_variables_from(container, "secretRef", settings["authSecret"], affixes);
  add_variables_from(container, "secretRef", settings["tlsSecret"], affixes);

  Connection connection{affixes.from("brokerServiceURL"), affixes.from("webServiceURL")};
  const bool own_login = use == Connection::Use::cleanup && settings["cleanupAuthConfig"].exists();
  add_auth(connection, container, settings[own_login ? "cleanupAuthConfig" : "authConfig"],
           !settings["authSecret"].text().empty(), affixes);
  add_tls(connection, container, settings, affixes);
  return connection;
}

std::string admin_command(Script& script, const Connection& connection, bool use_pulsarctl) {
  return use_pulsarctl ? pulsarctl(script, connection) : pulsar_admin(script, connection);
}

}  // namespace davit::mesh
