#pragma once

#include <memory>
#include <string>

#include "net/stream.hpp"

struct ssl_ctx_st;

namespace davit::net {

/// Certificates and keys are PEM text.
struct TlsSettings {
  std::string certificate;
  std::string key;
  std::string authority;    // For a client. Without one, the system's are trusted.
  std::string server_name;  // For a client, where it differs from the host.
  bool insecure = false;
  bool any_name = false;  // For a client that checks the certificate, but not whom it is for.
};

/// Makes ciphers for sockets. Copies share one context, which any thread may use.
class TlsContext {
 public:
  static Result<TlsContext> for_client(const TlsSettings& settings);
  static Result<TlsContext> for_server(const TlsSettings& settings);

  std::unique_ptr<Cipher> connect(int socket, const std::string& host) const;
  std::unique_ptr<Cipher> accept(int socket) const;

 private:
  std::shared_ptr<ssl_ctx_st> context_;
  std::string server_name_;
  bool any_name_ = false;
};

}  // namespace davit::net
