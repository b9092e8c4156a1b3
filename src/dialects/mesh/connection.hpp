#pragma once

#include "dialects/mesh/component.hpp"
#include "dialects/mesh/container.hpp"
#include "dialects/mesh/script.hpp"

namespace davit::mesh {

constexpr std::string_view oauth2_plugin =
    "org.apache.pulsar.client.impl.auth.oauth2.AuthenticationOAuth2";
constexpr std::string_view token_plugin = "org.apache.pulsar.client.impl.auth.AuthenticationToken";

/// A value that is in the manifest, or else in one of the pod's variables.
struct Setting {
  std::string text;  // With a variable, the default.
  std::string variable;

  bool exists() const { return !text.empty() || !variable.empty(); }
  std::string word(Script& script) const;
};

/// How a container reaches a Pulsar cluster: the one that has its messages, or its packages.
struct Connection {
  enum class Use : std::uint8_t { messages, packages, cleanup };

  Setting broker_url;
  Setting admin_url;
  Setting auth_plugin;
  Setting auth_parameters;
  View oauth2;  // Of the component.
  std::string oauth2_key_file;
  bool tls = false;
  Setting allow_insecure;
  Setting verify_hostname;
  Setting trusted_certificates;  // A file's path.
};

/// Gives `container` the variables and files that the connection needs.
Connection connect(Container& container, const Component& component, Connection::Use use);

/// Adds the lines that log in, and returns the start of a command that manages the cluster.
std::string admin_command(Script& script, const Connection& connection, bool use_pulsarctl);

}  // namespace davit::mesh
