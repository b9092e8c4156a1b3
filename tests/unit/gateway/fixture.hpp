#pragma once

#include "gateway/gateway.hpp"
#include "loopback.hpp"

namespace davit::gateway {

/// A real gateway with two workers. The test plays its callers and the replicas of `fn.ns`.
class GatewayFixture : public testing::Test {
 protected:
  static constexpr std::string_view chunked_reply =
      "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";

  void TearDown() override {
    control.cancel_tasks();
    control.run([this] { gateway.reset(); });
  }

  /// Starts the gateway, with `live` as it is now.
  void start() {
    UniqueFd listener = must(net::listen_on({"127.0.0.1", 0}));
    address = net::local_address(listener.get());
    control.run([&] {
      catalog.put(live);
      gateway.emplace(options, catalog);
      gateway->start(std::move(listener),
                     {.management = manage, .wake = [this](const Key&) { woken = true; }});
    });
  }
  void publish() {
    control.run([this] { catalog.put(live); });
  }

  static Replica replica_at(const Port& port, Replica::Phase phase = Replica::Phase::ready) {
    return {.name = to_string(port.address()),
            .ip = port.address().host,
            .port = port.address().port,
            .phase = phase};
  }

  /// A new caller that has sent a request.
  Peer call(std::string_view method_and_target = "GET /function/fn", std::string_view headers = {},
            std::string_view body = {}) const {
    Peer caller(address);
    caller.request(method_and_target, headers, body);
    return caller;
  }
  Peer post(std::string_view body) const { return call("POST /function/fn", "", body); }

  /// Takes a new connection from the gateway, and reads the request on it.
  static Peer take_call(const Port& port) {
    Peer replica = port.accept();
    replica.read_message();
    return replica;
  }
  /// Answers the next request with its own body.
  static void echo(Peer& replica) { replica.reply(200, replica.read_message().body); }

  bool shows(std::string_view sample) {
    return eventually([&] {
      MetricsPage page;
      control.run([&] { gateway->write_metrics(page); });
      return page.text().contains(fmt::format("\n{}\n", sample));
    });
  }
  bool comes_to_have_waiting(int calls) {
    return shows(fmt::format("davit_calls_waiting{{function_name=\"fn.ns\"}} {}", calls));
  }

  static Task<> manage(http::Exchange& exchange) {
    return exchange.respond({.body = "management"});
  }

  Port first;
  Port second;
  LiveWorkload live{.key = {"ns", "fn"},
                    .pools = {{.desired = 1, .available = 1}},
                    .replicas = {replica_at(first)}};
  Gateway::Options options{
      .threads = 2, .default_namespace = "ns", .credentials = {"admin", "s3cret"}};
  LoopThread control;
  Catalog catalog;
  std::optional<Gateway> gateway;
  net::Address address;
  std::atomic<bool> woken = false;
};

}  // namespace davit::gateway
