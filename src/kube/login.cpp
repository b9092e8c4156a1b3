#include "kube/login.hpp"

#include "base/on_exit.hpp"
#include "net/process.hpp"

namespace davit::kube {

Task<Result<>> Login::refresh() {
  co_await refreshed_.until([this] { return !refreshing_; });
  if (Clock::now() < stale_at_) co_return {};
  if (config_.exec) {
    refreshing_ = true;
    const OnExit done([this] {
      refreshing_ = false;
      refreshed_.notify_all();
    });
    co_return co_await run_plugin(*config_.exec);
  }
  if (!config_.token_file.empty()) {
    CO_TRY_LET(token, read_file(config_.token_file));
    config_.token = trim(token);
  }
  stale_at_ = after(1min);
  co_return {};
}

bool Login::invalidate() {
  stale_at_ = {};
  return config_.exec || !config_.token_file.empty();
}

Task<Result<>> Login::run_plugin(const ExecPlugin& plugin) {
  JsonObject request{{"apiVersion", plugin.api_version}, {"kind", "ExecCredential"}};
  object_at(request, "spec")["interactive"] = false;
  set_unless_empty(object_at(request, "spec"), "cluster", plugin.cluster);
  net::Command command{.arguments = plugin.arguments, .environment = plugin.environment};
  command.environment["KUBERNETES_EXEC_INFO"] = to_string(Json(std::move(request)));
  command.environment.merge(net::own_environment());

  const std::string name = "the kubeconfig's plugin " + quote(plugin.arguments.front());
  const auto output = co_await net::output_of(std::move(command), after(1min));
  if (!output) co_return fail(Fault::unauthorized, "{} failed: {}", name, output.error().message);
  const Json reply = parse_json(*output).value_or(Json());
  const View status = View(reply)["status"];
  if (!status["token"].exists() && !status["clientCertificateData"].exists()) {
    co_return fail(Fault::unauthorized, "{} printed no token and no certificate", name);
  }
  config_.token = status["token"].text();
  if (status["clientCertificateData"].exists()) {
    config_.tls.certificate = status["clientCertificateData"].text();
    config_.tls.key = status["clientKeyData"].text();
  }
  const auto expiry = parse_timestamp(status["expirationTimestamp"].text());
  stale_at_ = expiry ? after(*expiry - WallClock::now() - 10s) : never;
  co_return {};
}

}  // namespace davit::kube
