#pragma once

#include "dialects/camel/sources.hpp"
#include "dialects/camel/traits.hpp"
#include "dsl/properties.hpp"
#include "workload/workload.hpp"

// The parts from which an Integration's workload is made. Each reports to the manifest's fields.
namespace davit::camel {

constexpr std::string_view home = "/etc/camel";
constexpr int health_port = 9876;

struct Manifest {
  Field object;
  Field spec;
  Key key;
  const Context& context;
  const Traits& traits;
  dsl::Properties properties;  // Those that it gives itself.
  Routes routes;
  Runner runner;
};

/// The source of a `mount.configs` or `mount.resources` entry: `configmap:NAME[/KEY][@PATH]`.
struct Mounted {
  bool is_secret = false;
  std::string name;
  std::string key;
  std::string path;  // In the container: a folder, or the file if it has both a key and an @.
  bool is_file = false;
};
std::vector<Mounted> read_mounted(const Traits& traits);

/// Also says why, in a sentence.
std::pair<Runner, std::string> choose_runner(const Manifest& manifest, std::string digest);

/// The spec of a CronJob without its pods, if the routes need no process between their runs.
std::optional<JsonObject> schedule_of(const Manifest& manifest);
/// The source with each timer set to fire at once, and once. Only the JVM needs this.
std::string firing_once(const Source& source);
std::size_t timer_count(const Routes& routes);

void add_placement(Workload& workload, const Manifest& manifest);
void add_service(Workload& workload, const Manifest& manifest);
/// Call this after the service and the schedule. `files` go under /etc/camel, by their paths there.
void add_pod(Workload& workload, const Manifest& manifest, const StringMap& files);
void add_volumes(Workload& workload, const Manifest& manifest, const StringMap& files);
JsonArray variables_of(const Manifest& manifest, const StringMap& files);
void add_scaling(Workload& workload, const Manifest& manifest);

}  // namespace davit::camel
