// The recommender's memory and CPU time with 10,000 containers that have a week of history.
//
// Each container is of a different owner or has a different name, so none shares a history, and
// every owner has a VPA. All but the network is the server's own code. It exits with 1 if a limit
// is passed.
//
// usage: davit-bench-sizing [CONTAINERS_PER_POD]

#include <cmath>
#include <ctime>
#include <random>

#include "base/files.hpp"
#include "rightsizing/advice/saved_history.hpp"
#include "rightsizing/live/inventory.hpp"
#include "rightsizing/pass/pass.hpp"

namespace davit::rightsizing {
namespace {

constexpr int container_count = 10'000;
constexpr int pods_per_namespace = 200;
constexpr double most_mib = 100;
constexpr double most_seconds = 1;

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

double peak_resident_mib() {
  const std::string status = read_file("/proc/self/status").value();
  return parse_number(trim(cut(cut(status, "VmHWM:").after, "kB").before)).value() / 1024;
}

struct App {
  Key key;
  int number;

  std::string uid(int part) const {
    return fmt::format("{:08}-0000-4000-8000-{:012}", number, part);
  }
  Key pod() const { return {key.ns, key.name + "-7d9c6b5f4d-x2k8q"}; }
};

std::string container_name(int index) { return fmt::format("container-{}", index); }

JsonObject metadata_of(const Key& key, const std::string& uid, int version) {
  return {{"namespace", key.ns},
          {"name", key.name},
          {"uid", uid},
          {"generation", 1},
          {"resourceVersion", std::to_string(version)}};
}

JsonObject pod_of(const App& app, int containers) {
  JsonObject metadata = metadata_of(app.pod(), app.uid(0), 1);
  metadata["labels"] = JsonObject{{"app.kubernetes.io/name", app.key.name},
                                  {"app.kubernetes.io/instance", app.key.name},
                                  {"pod-template-hash", "7d9c6b5f4d"},
                                  {"team", app.key.ns}};
  array_at(metadata, "ownerReferences")
      .push_back(JsonObject{{"apiVersion", "apps/v1"},
                            {"kind", "ReplicaSet"},
                            {"name", app.key.name + "-7d9c6b5f4d"},
                            {"uid", app.uid(1)},
                            {"controller", true}});
  JsonObject pod{{"metadata", std::move(metadata)}};
  object_at(pod, "status")["phase"] = "Running";
  object_at(pod, "spec")["nodeName"] = fmt::format("worker-{}.example.internal", app.number % 300);
  for (int index = 0; index < containers; ++index) {
    JsonObject container{{"name", container_name(index)}};
    object_at(container, "resources")["requests"] = JsonObject{{"cpu", "1"}, {"memory", "2Gi"}};
    array_at(object_at(pod, "spec"), "containers").push_back(std::move(container));
  }
  return pod;
}

JsonObject vpa_of(const App& app, int version) {
  JsonObject vpa{{"metadata", metadata_of(app.key, app.uid(3), version)}};
  JsonObject& spec = object_at(vpa, "spec");
  spec["targetRef"] =
      JsonObject{{"apiVersion", "apps/v1"}, {"kind", "Deployment"}, {"name", app.key.name}};
  object_at(spec, "updatePolicy")["updateMode"] = app.number % 2 == 0 ? "InPlace" : "Off";
  return vpa;
}

class Bench {
 public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the same load in every run.
  explicit Bench(int containers_per_pod) : containers_(containers_per_pod) {
    for (int number = 0; number < container_count / containers_; ++number) {
      const App app = app_numbered(number);
      inventory_.pods.put(pod_of(app, containers_));
      inventory_.vpas.put(vpa_of(app, 1));
      owners_.by_uid[app.uid(1)].owners = {
          {"apps/v1", "Deployment", app.key.name, app.uid(2), true}};
      owners_.by_uid[app.uid(2)] = {};
      for (int index = 0; index < containers_; ++index) {
        live_a_week(memory_.ledger[{app.key.ns, "Deployment", app.key.name, "apps"}]
                                  [container_name(index)]);
      }
    }
  }

  /// Gives the CPU seconds that it took to record a sample of everything, advise, and plan.
  double pass() {
    now_ += 30s;
    Reading reading{now_, 30s};
    for (const auto& [key, pod] : inventory_.pods.all()) {
      for (const Container& container : pod->containers)
        reading.usages[{key, container.name}] = use_at(now_);
    }
    double seconds = 0;
    for (const std::string& ns : inventory_.namespaces()) {
      const double began = cpu_seconds();
      const Scene scene = inventory_.scene(ns);
      const Outcome outcome =
          run_pass(Census(scene, owners_), reading, {.is_default_recommender = true}, memory_);
      seconds += cpu_seconds() - began;
      for (const auto& [vpa, status] : outcome.statuses) publish(*vpa, status);
    }
    return seconds;
  }

  std::size_t advised() const {
    std::size_t count = 0;
    for (const auto& [key, vpa] : inventory_.vpas.all())
      count += vpa->status.recommendations.size();
    return count;
  }

  double saved_mib() const {
    std::size_t bytes = 0;
    for (const auto& [subject, histories] : memory_.ledger) {
      for (const auto& [name, history] : histories) bytes += to_line(subject, name, history).size();
    }
    return static_cast<double>(bytes) / mebibyte;
  }

 private:
  static App app_numbered(int number) {
    return {{fmt::format("team-{}", number / pods_per_namespace),
             fmt::format("order-service-{}", number)},
            number};
  }

  /// A daily wave with noise.
  Usage use_at(Timestamp at) {
    const double wave = 1 + 0.5 * std::sin(to_seconds(at.time_since_epoch()) / 13'751);
    return {300 * wave * noise_(random_), 5e8 * std::sqrt(wave * noise_(random_))};
  }

  void live_a_week(History& history) {
    for (Timestamp at = now_ - 7 * 24h; at < now_; at += Timeline::step_length) {
      const History::Sample sample{1, use_at(at)};
      history.record(at, Timeline::step_length, {&sample, 1});
    }
  }

  void publish(const Vpa& vpa, const VpaStatus& status) {
    const auto number = parse_integer(vpa.key.name.substr(vpa.key.name.rfind('-') + 1)).value();
    JsonObject object = vpa_of(app_numbered(static_cast<int>(number)), ++version_);
    object["status"] = to_json(status);
    inventory_.vpas.put(std::move(object));
  }

  int containers_;
  int version_ = 1;
  Timestamp now_ = WallClock::now();
  std::minstd_rand random_;
  std::uniform_real_distribution<double> noise_{0.5, 1.5};
  kube::Store none_;
  Inventory inventory_{{none_, none_}};
  Owners owners_;
  Memory memory_;
};

bool measure(int containers_per_pod) {
  Bench bench(containers_per_pod);
  std::array<double, 9> passes{};
  for (double& seconds : passes) seconds = bench.pass();
  std::ranges::sort(passes);
  const double resident = peak_resident_mib();
  fmt::print(
      "{} containers advised, {} to a pod: {:.1f} MiB resident at the peak, {:.1f} MiB saved; "
      "a pass takes {:.3f} s of CPU, and at worst {:.3f} s\n",
      bench.advised(), containers_per_pod, resident, bench.saved_mib(), passes[passes.size() / 2],
      passes.back());
  return resident < most_mib && passes.back() < most_seconds;
}

}  // namespace
}  // namespace davit::rightsizing

int main(int argc, char** argv) {
  const auto per_pod = davit::parse_integer(argc > 1 ? argv[1] : "1");
  if (!per_pod || *per_pod < 1 || *per_pod > 100) {
    fmt::print(stderr, "usage: davit-bench-sizing [CONTAINERS_PER_POD]\n");
    return 2;
  }
  return davit::rightsizing::measure(static_cast<int>(*per_pod)) ? 0 : 1;
}
