#include "base/log.hpp"
#include "base/version.hpp"
#include "cli/server/cluster_access.hpp"
#include "cli/server/commands.hpp"
#include "cli/server/platform.hpp"
#include "cli/sizing/service.hpp"
#include "kube/election.hpp"
#include "loops/mesh_operator.hpp"
#include "net/process.hpp"
#include "runtime/kubernetes/kubernetes_runtime.hpp"

namespace davit::cli {
namespace {

struct ServeOptions {
  PlatformOptions platform{.listen = ":8080"};
  kube::ConfigChoice cluster;
  kubernetes::Settings settings;
  std::string user = "admin";
  Path password_file;
  std::string namespaces;
  std::string mesh_namespaces;
  std::string kinds;
  std::string advertise_ip;
  KubeletOptions kubelets;
  SizingOptions sizing;
};

Result<kubernetes::Settings> settings_of(const ServeOptions& options) {
  TRY(options.platform.check());
  TRY(options.sizing.check());
  kubernetes::Settings settings = options.settings;
  settings.function_namespace = options.platform.function_namespace;
  settings.kinds = split(options.kinds, ',');
  for (const std::string& kind : settings.kinds) {
    if (kind != "openfaas" && kind != "mesh" && kind != "vpa") {
      return fail(Fault::invalid,
                  "--kinds: {} is not a kind that Davit serves; it serves openfaas, mesh and vpa",
                  quote(kind));
    }
  }
  const Strings listed = split(options.namespaces, ',');
  std::set<std::string> namespaces(listed.begin(), listed.end());
  if (!namespaces.empty()) namespaces.insert(settings.function_namespace);
  settings.namespaces.assign(namespaces.begin(), namespaces.end());
  if (options.mesh_namespaces != "*") {
    const Strings own =
        options.mesh_namespaces.empty() ? listed : split(options.mesh_namespaces, ',');
    const std::set<std::string> unique(own.begin(), own.end());
    settings.mesh_namespaces.assign(unique.begin(), unique.end());
    namespaces.insert(own.begin(), own.end());
  }
  namespaces.insert(settings.system_namespace);
  for (const std::string& name : namespaces) {
    if (!is_dns_label(name)) {
      return fail(Fault::invalid, "{} is not a namespace; {}", quote(name), dns_label_rule);
    }
  }
  return settings;
}

Result<gateway::Credentials> credentials_of(const ServeOptions& options) {
  TRY_LET(text, read_text_file(options.password_file));
  if (trim(text).empty())
    return fail(Fault::invalid, "{} is empty", options.password_file.string());
  return gateway::Credentials{options.user, std::string(trim(text))};
}

/// The address from which the API server is reached is one that the other gateways can reach too.
Task<std::string> own_ip(const kube::Api& api) {
  const auto url = http::parse_url(api.config().server);
  const auto socket = co_await net::resolve_and_connect(url->address, after(5s));
  co_return socket ? net::local_address(socket->fd()).host : "127.0.0.1";
}

std::string host_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

Task<> note_when_done(Task<> task, bool& done) {
  co_await task;
  done = true;
}

Task<> lead(kubernetes::KubernetesRuntime& runtime, Platform& platform, SizingService& sizing,
            scaling::Defaults defaults) {
  Jobs duties;
  duties.start(runtime.reconcile());
  duties.start(platform.scaler().run());
  duties.start(loops::operate_mesh(runtime.cluster(), defaults));
  duties.start(sizing.lead());
  co_await duties.join();
}

Task<Result<Exit>> serve(const ServeOptions& options) {
  const auto settings = settings_of(options);
  if (!settings) co_return wrong_usage(settings.error().message);
  become_server();
  CO_TRY_LET(credentials, credentials_of(options));
  CO_TRY_LET(trust, options.kubelets.trust());
  CO_TRY_LET(sizing_settings, options.sizing.settings(*settings, trust));
  CO_TRY_LET(api, connect_to_cluster(options.cluster));
  CO_TRY_LET(doors, Platform::Doors::open(options.platform));
  log::info("davit {} is reading the cluster at {}", version(), api->config().server);

  // Until the routes are known, callers wait in the listener's backlog and probes fail.
  kubernetes::KubernetesRuntime runtime(*api, *settings, std::move(trust));
  bool synced = false;
  co_await first_of(note_when_done(runtime.sync(), synced), net::stop_signal());
  if (!synced) co_return Exit::done;

  const std::string url =
      doors.url(options.advertise_ip.empty() ? co_await own_ip(*api) : options.advertise_ip);
  kube::Election election(*api, {settings->system_namespace, "davit"},
                          {fmt::format("{}@{}", host_name(), cut(url, "://").after), url});
  SizingService sizing(runtime.cluster(), std::move(sizing_settings), options.sizing.is_default);
  Platform platform(options.platform, std::move(doors), runtime, credentials,
                    [&] { return election.leader_url(); });
  platform.add_metrics(std::bind_front(&SizingService::write_metrics, &sizing));
  log::info("listening at {}", url);
  Job campaign;
  campaign.start(
      election.run([&] { return lead(runtime, platform, sizing, options.platform.scaling); }));

  co_await net::stop_signal();
  co_await first_of(platform.scaler().save_history(), sleep_for(3s));
  co_await first_of(sizing.save_history(), sleep_for(5s));
  campaign.start(election.stand_by());  // The next leader must hear of the calls still under way.
  Jobs last_jobs;
  last_jobs.start(election.resign());
  last_jobs.start(platform.drain());
  co_await last_jobs.join();
  co_return Exit::done;
}

}  // namespace

Command serve_command() {
  auto options = std::make_shared<ServeOptions>();
  kubernetes::Settings& settings = options->settings;
  const Flags flags = {
      {"--password-file", &options->password_file, "File with the API's password", Need::required},
      {"--user", &options->user, "The API's user"},
      {"--system-namespace", &settings.system_namespace, "Namespace of Profiles and Davit's Lease"},
      {"--namespaces", &options->namespaces, "Namespaces to watch, with commas; all by default"},
      {"--mesh-namespaces", &options->mesh_namespaces,
       "The same, if different for Function Mesh's kinds; * is all"},
      {"--kinds", &options->kinds,
       "Kinds to serve, with commas; by default those whose CRDs are Davit's own"},
      {"--image-pull-policy",
       Choice{&settings.image_pull_policy, {"Always", "IfNotPresent", "Never"}},
       "Pull policy of functions' images"},
      {"--advertise-ip", &options->advertise_ip, "Where the other gateways reach this one"},
  };
  return {.name = "serve",
          .help = "Be the gateway, API, operator and autoscaler of a Kubernetes cluster",
          .examples = {"davit serve --listen 127.0.0.1:8080 --password-file ./password"},
          .flags = flags + options->platform.flags() + options->kubelets.flags() +
                   options->sizing.flags() + cluster_flags(options->cluster),
          .run = run_with(options, serve)};
}

}  // namespace davit::cli
