#include "net/tls.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include <vector>

namespace davit::net {
namespace {

template <auto Free>
struct FreeWith {
  void operator()(auto* owned) const { Free(owned); }
};
template <class T, auto Free>
using Owned = std::unique_ptr<T, FreeWith<Free>>;

std::unexpected<Error> tls_failure(Fault fault, std::string_view doing) {
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return fail(fault, "{}: {}", doing, reason != nullptr ? reason : "the connection broke");
}

Owned<BIO, BIO_free> reader_of(const std::string& pem) {
  return Owned<BIO, BIO_free>(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())));
}

std::vector<Owned<X509, X509_free>> certificates_in(const std::string& pem) {
  std::vector<Owned<X509, X509_free>> certificates;
  const auto reader = reader_of(pem);
  while (X509* next = PEM_read_bio_X509(reader.get(), nullptr, nullptr, nullptr)) {
    certificates.emplace_back(next);
  }
  ERR_clear_error();
  return certificates;
}

Result<> use_identity(SSL_CTX* context, const TlsSettings& settings) {
  const auto chain = certificates_in(settings.certificate);
  if (chain.empty()) return fail(Fault::invalid, "the TLS certificate is not PEM");
  const auto no_passphrase = [](char*, int, int, void*) { return 0; };
  const Owned<EVP_PKEY, EVP_PKEY_free> key(
      PEM_read_bio_PrivateKey(reader_of(settings.key).get(), nullptr, no_passphrase, nullptr));
  if (!key) return fail(Fault::invalid, "the TLS key is not an unencrypted PEM key");
  if (SSL_CTX_use_certificate(context, chain.front().get()) != 1 ||
      SSL_CTX_use_PrivateKey(context, key.get()) != 1 || SSL_CTX_check_private_key(context) != 1) {
    return tls_failure(Fault::invalid, "cannot use the TLS key with its certificate");
  }
  for (const auto& link : std::span(chain).subspan(1)) SSL_CTX_add1_chain_cert(context, link.get());
  return {};
}

std::shared_ptr<SSL_CTX> new_context(const SSL_METHOD* method) {
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(method), SSL_CTX_free);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  // HTTP's own framing tells a cut message from a whole one.
  SSL_CTX_set_options(context.get(), SSL_OP_NO_RENEGOTIATION | SSL_OP_IGNORE_UNEXPECTED_EOF);
  SSL_CTX_set_mode(context.get(), SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_RELEASE_BUFFERS |
                                      SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  return context;
}

class OpenSslCipher final : public Cipher {
 public:
  OpenSslCipher(SSL_CTX* context, int socket) : ssl_(SSL_new(context)) {
    SSL_set_fd(ssl(), socket);
  }
  SSL* ssl() const { return ssl_.get(); }

  Result<Step> handshake() override {
    const int outcome = SSL_do_handshake(ssl());
    auto step = step_of(outcome, 0);
    const long verdict = SSL_get_verify_result(ssl());
    if (!step && verdict != X509_V_OK && SSL_get_verify_mode(ssl()) != SSL_VERIFY_NONE) {
      return fail(Fault::unavailable, "the TLS certificate is not trusted: {}",
                  X509_verify_cert_error_string(verdict));
    }
    if (step && outcome != 1 && step->need == Step::Need::nothing) return closed_early();
    return step;
  }

  Result<Step> read(std::span<char> into) override {
    std::size_t count = 0;
    const int outcome = SSL_read_ex(ssl(), into.data(), into.size(), &count);
    return step_of(outcome, count);
  }

  Result<Step> write(std::string_view bytes) override {
    std::size_t count = 0;
    const int outcome = SSL_write_ex(ssl(), bytes.data(), bytes.size(), &count);
    auto step = step_of(outcome, count);
    if (step && outcome != 1 && step->need == Step::Need::nothing) return closed_early();
    return step;
  }

  void close() override {
    SSL_shutdown(ssl());
    ERR_clear_error();
  }

 private:
  static std::unexpected<Error> closed_early() {
    return fail(Fault::unavailable, "TLS failed: the connection was closed");
  }

  Result<Step> step_of(int outcome, std::size_t count) const {
    switch (SSL_get_error(ssl(), outcome)) {
      case SSL_ERROR_NONE: return Step{.bytes = count};
      case SSL_ERROR_ZERO_RETURN: return Step{};
      case SSL_ERROR_WANT_READ: return Step{.need = Step::Need::readable};
      case SSL_ERROR_WANT_WRITE: return Step{.need = Step::Need::writable};
      default: return tls_failure(Fault::unavailable, "TLS failed");
    }
  }

  Owned<SSL, SSL_free> ssl_;
};

}  // namespace

Result<TlsContext> TlsContext::for_client(const TlsSettings& settings) {
  TlsContext result;
  result.context_ = new_context(TLS_client_method());
  result.server_name_ = settings.server_name;
  SSL_CTX* context = result.context_.get();
  if (!settings.certificate.empty()) TRY(use_identity(context, settings));
  result.any_name_ = settings.any_name;
  if (settings.insecure) return result;
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, nullptr);
  if (settings.authority.empty()) {
    SSL_CTX_set_default_verify_paths(context);
    return result;
  }
  const auto authorities = certificates_in(settings.authority);
  if (authorities.empty()) return fail(Fault::invalid, "the certificate authority is not PEM");
  X509_STORE* store = SSL_CTX_get_cert_store(context);
  X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
  for (const auto& authority : authorities) X509_STORE_add_cert(store, authority.get());
  return result;
}

Result<TlsContext> TlsContext::for_server(const TlsSettings& settings) {
  TlsContext result;
  result.context_ = new_context(TLS_server_method());
  TRY(use_identity(result.context_.get(), settings));
  return result;
}

std::unique_ptr<Cipher> TlsContext::connect(int socket, const std::string& host) const {
  auto cipher = std::make_unique<OpenSslCipher>(context_.get(), socket);
  SSL* ssl = cipher->ssl();
  SSL_set_connect_state(ssl);
  const std::string& name = server_name_.empty() ? host : server_name_;
  if (X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), name.c_str()) != 1) {
    SSL_set1_host(ssl, name.c_str());
    SSL_set_tlsext_host_name(ssl, name.c_str());
  }
  if (any_name_) {
    SSL_set1_host(ssl, nullptr);
    X509_VERIFY_PARAM_set1_ip(SSL_get0_param(ssl), nullptr, 0);
  }
  ERR_clear_error();
  return cipher;
}

std::unique_ptr<Cipher> TlsContext::accept(int socket) const {
  auto cipher = std::make_unique<OpenSslCipher>(context_.get(), socket);
  SSL_set_accept_state(cipher->ssl());
  return cipher;
}

}  // namespace davit::net
