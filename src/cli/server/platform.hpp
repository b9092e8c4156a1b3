#pragma once

#include "api/management.hpp"
#include "cli/command.hpp"
#include "cli/server/queue_options.hpp"
#include "cli/server/secret_files.hpp"
#include "gateway/gateway.hpp"
#include "loops/scaler.hpp"
#include "loops/triggers.hpp"

namespace davit::cli {

/// What `up` and `serve` have in common.
struct PlatformOptions {
  std::string listen;
  std::string metrics_listen;
  std::string function_namespace{openfaas::default_namespace};
  int threads = 0;
  scaling::Defaults scaling;
  gateway::Limits limits;
  Path tls_certificate;
  Path tls_key;
  Path access_log;
  QueueOptions queue;

  Flags flags();
  /// Fails for flags that cannot be meant.
  Result<> check() const;
};

/// The gateway, the API, the queue and the leader's loops, wired to a runtime.
class Platform {
 public:
  struct Doors {
    UniqueFd gateway;
    UniqueFd metrics;
    std::optional<Replaceable<net::TlsContext>> tls;
    std::shared_ptr<const gateway::AccessLog> access_log;
    QueueParts queue;

    /// Do this first, so that a port that is taken is told before anything has started.
    /// `queue_file` keeps the queue where there is no NATS.
    static Result<Doors> open(const PlatformOptions& options, const Path& queue_file = {});
    std::string url(const std::string& host) const;
  };

  Platform(const PlatformOptions& options, Doors doors, Runtime& runtime,
           const gateway::Credentials& credentials, std::function<std::string()> leader_url);

  loops::Scaler& scaler() { return scaler_; }
  loops::Triggers& triggers() { return triggers_; }
  /// From now on the password is whatever that file holds.
  void follow(const Path& password_file) {
    background_.start(follow_password(password_file, credentials_));
  }
  void add_metrics(std::function<void(MetricsPage&)> write) { more_metrics_ = std::move(write); }
  /// Finishes the calls under way. Another SIGTERM or SIGINT cuts that short.
  Task<> drain();

 private:
  Task<> serve_metrics(http::Exchange& exchange);

  Runtime& runtime_;
  gateway::Credentials credentials_;
  Duration max_wait_;
  Condition stopping_;
  loops::Brokers brokers_;
  std::unique_ptr<queue::Queue> queue_;  // Null if there is none.
  loops::Triggers triggers_;
  gateway::Gateway gateway_;
  loops::LoadChannel channel_;
  loops::Orders wakes_;
  loops::Scaler scaler_;
  api::Management management_;
  std::function<void(MetricsPage&)> more_metrics_;
  http::Server metrics_server_;
  Jobs background_;
};

/// Readies the process to be a server. Call it before any thread starts.
void become_server();

}  // namespace davit::cli
