#include <openssl/pem.h>
#include <openssl/x509v3.h>
#include <rapidcheck/gtest.h>

#include "loopback.hpp"
#include "net/http/client.hpp"
#include "net/http/probe.hpp"
#include "net/http/server.hpp"

namespace davit::http {
namespace {

Task<Result<Response>> fetch_from(Client& client, Request request) {
  co_return co_await client.fetch(request);
}

class HttpClient : public testing::Test {
 protected:
  void TearDown() override {
    thread.cancel_tasks();
    thread.run([this] { client = {}; });
  }

  auto fetch(Request request = {}) { return thread.start(fetch_from(client, std::move(request))); }

  /// A connection that the client has used and kept.
  Peer kept_connection() {
    auto response = fetch();
    Peer server = port.accept();
    server.read_message();
    server.reply(200);
    must(response.get());
    return server;
  }

  Result<Response> outcome_of(std::string_view reply, Request request = {}) {
    auto response = fetch(std::move(request));
    Peer server = port.accept();
    server.read_message();
    server.send(reply);
    server.close();
    return response.get();
  }

  LoopThread thread;
  Port port;
  Client client = must(Client::create(port.url()));
};

TEST_F(HttpClient, RequestGoesUnderThePathOfTheUrl) {
  client = must(Client::create(fmt::format("http://localhost:{}/base/", port.address().port)));
  auto response = fetch({.method = "PUT", .target = "/a?b", .headers = {{"X", "1"}}, .body = "hi"});
  Peer server = port.accept();
  const Message request = server.read_message();
  EXPECT_EQ(request.start_line(), "PUT /base/a?b HTTP/1.1");
  EXPECT_EQ(request["Host"], fmt::format("localhost:{}", port.address().port));
  EXPECT_EQ(request["X"], "1");
  EXPECT_EQ(request.body, "hi");
  server.reply(404, "gone");
  EXPECT_EQ(must(response.get()).status, 404);
}

TEST_F(HttpClient, TargetCannotAddToTheRequest) {
  EXPECT_THAT(error_of(fetch({.target = "/ HTTP/1.1\r\nX: 1"}).get()), HasSubstr("holds a space"));
  EXPECT_FALSE(port.has_caller());
}

TEST_F(HttpClient, EveryFramingOfAReplyIsRead) {
  for (const auto* reply : {
           "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nh\r\n1\r\ni\r\n0\r\n\r\n",
           "HTTP/1.0 200 OK\r\n\r\nhi",
           "HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 \r\nContent-Length: 2\r\n\r\nhi",
       }) {
    EXPECT_EQ(must(outcome_of(reply)).body, "hi") << reply;
  }
  EXPECT_EQ(
      must(outcome_of("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n", {.method = "HEAD"})).body,
      "");
}

TEST_F(HttpClient, CutReplyIsAnError) {
  EXPECT_THAT(error_of(outcome_of("HTTP/1.1 200 OK\r\nConte")), HasSubstr("middle of the headers"));
  EXPECT_THAT(error_of(outcome_of("HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf")),
              HasSubstr("middle of the body"));
  EXPECT_THAT(
      error_of(outcome_of("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\na\r\n")),
      HasSubstr("middle of the body"));
}

TEST_F(HttpClient, GetIsRepeatedWhenAKeptConnectionDies) {
  Peer kept = kept_connection();
  auto response = fetch();
  EXPECT_EQ(kept.read_message().start_line(), "GET / HTTP/1.1");
  kept.close();
  Peer fresh = port.accept();
  fresh.read_message();
  fresh.reply(200, "again");
  EXPECT_EQ(must(response.get()).body, "again");
}

TEST_F(HttpClient, PostIsNotRepeated) {
  Peer kept = kept_connection();
  auto response = fetch({.method = "POST"});
  EXPECT_EQ(kept.read_message()["Content-Length"], "0");
  kept.close();
  EXPECT_THAT(error_of(response.get()), HasSubstr("no reply from 127.0.0.1"));
  EXPECT_FALSE(port.has_caller());
}

TEST_F(HttpClient, SilentServerTimesOut) {
  EXPECT_TRUE(failed_with(fetch({.timeout = 20ms}).get(), Fault::timeout));
}

TEST_F(HttpClient, RefusedConnectionNamesTheAddress) {
  const Port closed(Port::State::closed);
  client = must(Client::create(closed.url()));
  EXPECT_EQ(error_of(fetch().get()),
            fmt::format("cannot connect to {}: Connection refused", to_string(closed.address())));
}

TEST_F(HttpClient, LineThatSpansChunksAndATimeoutArrivesWhole) {
  const Request request;
  auto opened = thread.start(client.open(request));
  Peer server = port.accept();
  server.read_message();
  server.send("HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n6\r\none\ntw\r\n");
  std::optional<LineReader> lines(must(opened.get()));
  const auto next = [&](Duration wait) { return thread.start(lines->next(after(wait))).get(); };
  EXPECT_EQ(next(20s).value_or(""), "one\n");
  EXPECT_TRUE(failed_with(next(1ms), Fault::timeout));
  server.send("5\r\no\nend\r\n0\r\n\r\n");
  EXPECT_EQ(next(20s).value_or(""), "two\n");
  EXPECT_EQ(next(20s).value_or(""), "end");
  EXPECT_EQ(next(20s).value_or("failed"), "");
  thread.run([&] { lines.reset(); });
}

TEST_F(HttpClient, ProbePassesBelowStatus400) {
  for (const int status : {200, 302, 404, 503}) {
    auto ready = thread.start(probe_ready(port.address(), "/ready", after(20s)));
    Peer server = port.accept();
    EXPECT_EQ(server.read_message().start_line(), "GET /ready HTTP/1.1");
    server.reply(status);
    EXPECT_EQ(ready.get(), status < 400);
  }
}

std::string pem_of(auto write) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> memory(BIO_new(BIO_s_mem()), BIO_free);
  write(memory.get());
  char* text = nullptr;
  const auto length = BIO_get_mem_data(memory.get(), &text);
  return {text, static_cast<std::size_t>(length)};
}

net::TlsSettings self_signed(const char* alternative_name) {
  const std::shared_ptr<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"),
                                      EVP_PKEY_free);
  const std::shared_ptr<X509> certificate(X509_new(), X509_free);
  const std::shared_ptr<X509_EXTENSION> name(
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, alternative_name),
      X509_EXTENSION_free);
  X509_set_version(certificate.get(), X509_VERSION_3);
  X509_gmtime_adj(X509_getm_notBefore(certificate.get()), -3600);
  X509_gmtime_adj(X509_getm_notAfter(certificate.get()), 3600);
  X509_add_ext(certificate.get(), name.get(), -1);
  X509_set_pubkey(certificate.get(), key.get());
  X509_sign(certificate.get(), key.get(), nullptr);
  return {.certificate = pem_of([&](BIO* out) { PEM_write_bio_X509(out, certificate.get()); }),
          .key = pem_of([&](BIO* out) {
            PEM_write_bio_PrivateKey(out, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
          })};
}

Task<> echo(Exchange& exchange) {
  auto body = co_await exchange.body().read_all(10'000'000, after(20s));
  co_await exchange.respond({.body = std::move(body).value_or("")});
}

Task<Result<Response>> echo_over_tls(net::TlsSettings identity, net::TlsSettings trust,
                                     std::string body = {}) {
  CO_TRY_LET(context, net::TlsContext::for_server(identity));
  CO_TRY_LET(listener, net::listen_on({"127.0.0.1", 0}));
  CO_TRY_LET(client,
             Client::create("https://" + to_string(net::local_address(listener.get())), trust));
  Server server(Loop::current(), echo, std::bind_front(&net::TlsContext::accept, context));
  Job acceptor;
  acceptor.start(Server::accept(std::move(listener), {&server}));
  co_return co_await client.fetch({.method = "POST", .body = std::move(body)});
}

TEST(Tls, LargeBodyCrossesInBothDirections) {
  const auto identity = self_signed("IP:127.0.0.1");
  const std::string body(3'000'000, 'x');
  LoopThread thread;
  auto response = thread.start(echo_over_tls(identity, {.authority = identity.certificate}, body));
  EXPECT_TRUE(must(response.get()).body == body);
}

TEST(Tls, CertificateMustBeTrustedAndNameTheServer) {
  LoopThread thread;
  const auto identity = self_signed("DNS:davit.test");
  const auto outcome = [&](net::TlsSettings trust) {
    return error_of(thread.start(echo_over_tls(identity, std::move(trust))).get());
  };
  EXPECT_THAT(outcome({.server_name = "davit.test"}), HasSubstr("certificate is not trusted"));
  EXPECT_THAT(outcome({.authority = identity.certificate}), HasSubstr("IP address mismatch"));
  EXPECT_EQ(outcome({.authority = identity.certificate, .server_name = "davit.test"}), "");
  EXPECT_EQ(outcome({.insecure = true}), "");
}

TEST(Tls, KeyMustBelongToItsCertificate) {
  auto identity = self_signed("DNS:a");
  identity.key = self_signed("DNS:b").key;
  EXPECT_THAT(error_of(net::TlsContext::for_server(identity)), HasSubstr("cannot use the TLS key"));
}

TEST(Url, PortFollowsTheSchemeUnlessGiven) {
  EXPECT_EQ(must(parse_url("https://example.test/")).address, (net::Address{"example.test", 443}));
  const Url url = must(parse_url("http://[::1]:8080/a%20b//"));
  EXPECT_EQ(url.address, (net::Address{"::1", 8080}));
  EXPECT_EQ(url.authority, "[::1]:8080");
  EXPECT_EQ(url.path, "/a%20b");
}

TEST(Url, OnlyWebUrlsAreAccepted) {
  for (const auto* text :
       {"", "localhost:8080", "ftp://a", "http://", "http://a:99999", "http://a b"}) {
    EXPECT_THAT(error_of(parse_url(text)), HasSubstr("is not a URL")) << text;
  }
}

TEST(Url, PasswordIsRefusedWithoutBeingRepeated) {
  for (const auto* text :
       {"http://admin:secret@a", "http://admin:secret word@a", "admin:secret@a"}) {
    EXPECT_EQ(error_of(parse_url(text)), "a URL must not hold a user or password");
  }
}

RC_GTEST_PROP(Url, AnyParameterSurvivesAQuery, (const std::string& value)) {
  const std::string target = with_query("/p", {{"a", value}, {"z", "1"}});
  RC_ASSERT(std::string(lookup(parse_query(cut(target, "?").after), "a")) == value);
}

TEST(Address, EveryFormIsReadAndWrittenBack) {
  for (const auto* text : {"127.0.0.1:8080", "[::1]:80", ":0"}) {
    EXPECT_EQ(to_string(must(net::parse_address(text))), text);
  }
  for (const auto* text : {"8080", "a:", "a:65536", "[::1]"}) {
    EXPECT_FALSE(net::parse_address(text)) << text;
  }
}

}  // namespace
}  // namespace davit::http
