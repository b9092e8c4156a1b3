#pragma once

#include "api/management.hpp"
#include "cli/command.hpp"
#include "gateway/gateway.hpp"
#include "loops/scaler.hpp"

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

  Flags flags();
  /// Fails for flags that cannot be meant.
  Result<> check() const;
};

/// The gateway, the API and the scaler, wired to a runtime.
class Platform {
 public:
  struct Doors {
    UniqueFd gateway;
    UniqueFd metrics;
    http::Server::CipherMaker tls;

    /// Do this first, so that a port that is taken is told before anything has started.
    static Result<Doors> open(const PlatformOptions& options);
    std::string url(const std::string& host) const;
  };

  Platform(const PlatformOptions& options, Doors doors, Runtime& runtime,
           const gateway::Credentials& credentials, std::function<std::string()> leader_url);

  loops::Scaler& scaler() { return scaler_; }
  void add_metrics(std::function<void(MetricsPage&)> write) { more_metrics_ = std::move(write); }
  /// Finishes the calls under way. Another SIGTERM or SIGINT cuts that short.
  Task<> drain();

 private:
  Task<> serve_metrics(http::Exchange& exchange);

  Runtime& runtime_;
  Duration max_wait_;
  Condition stopping_;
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
