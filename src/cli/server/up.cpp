#include "base/crypto.hpp"
#include "base/log.hpp"
#include "cli/inputs.hpp"
#include "cli/server/commands.hpp"
#include "cli/server/local_integration.hpp"
#include "cli/server/platform.hpp"
#include "cli/terminal.hpp"
#include "runtime/local/local_runtime.hpp"

namespace davit::cli {
namespace {

struct UpOptions {
  Strings paths;
  Path state_folder;
  PlatformOptions platform{.listen = "127.0.0.1:8080"};
};

Path default_state_folder() {
  const std::string chosen = environment_variable("XDG_STATE_HOME");
  return (chosen.empty() ? Path(environment_variable("HOME")) / ".local/state" : Path(chosen)) /
         "davit";
}

Result<Path> find_watchdog() {
  std::error_code ignored;
  const Path beside = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  auto found =
      net::find_program("davit-watchdog", beside.string() + ":" + environment_variable("PATH"));
  if (!found)
    return fail(Fault::not_found, "davit-watchdog is neither beside davit nor on the PATH");
  return found;
}

Result<std::string> password_in(const Path& file) {
  const auto stored = read_text_file(file);
  if (stored && !trim(*stored).empty()) return std::string(trim(*stored));
  if (!failed_with(stored, Fault::not_found)) TRY(stored);
  std::string password = random_hex(20);
  TRY(write_private_file(file, password + '\n'));
  return password;
}

Task<Result<>> open_namespace(Runtime& runtime, std::string name) {
  CO_TRY(api::check_namespace_name(name));
  if (co_await runtime.admit_namespace(name)) co_return {};
  const StringMap mark = {{std::string(function_namespace_mark), "1"}};
  co_return co_await runtime.put_namespace({name, mark, mark}, Runtime::Write::create);
}

Task<Result<Strings>> deploy(Runtime& runtime, openfaas::Definition definition) {
  CO_TRY(co_await open_namespace(runtime, definition.function.key.ns));
  auto created = co_await runtime.deploy(definition, Runtime::Write::create);
  if (!failed_with(created, Fault::conflict)) co_return created;
  co_return co_await runtime.deploy(definition, Runtime::Write::replace);
}

/// Adds a function to `inputs` for each of its Integrations.
void add_integrations(Inputs& inputs, const Path& folder) {
  link_own_program(folder);
  for (const auto& [integration, place] : inputs.camel.integrations) {
    const Key& key = integration.workload.key;
    auto installed = inputs.places.contains(key)
                         ? fail(Fault::conflict, "a function has the same name")
                         : install_integration(integration, inputs.camel, folder);
    inputs.problems.set_file(place.file);
    if (!installed) {
      inputs.problems.add(Severity::error, place.at, key.name + ": " + installed.error().message);
      continue;
    }
    for (const std::string& warning : installed->warnings) {
      inputs.problems.add(Severity::warning, place.at, key.name + ": " + warning);
    }
    inputs.places[key] = place;
    inputs.functions.push_back(std::move(installed->definition));
  }
  if (inputs.camel.sound_route_files > 0) {
    inputs.problems.set_file("");
    inputs.problems.add(
        Severity::warning, {},
        "files of bare routes are passed over; put them in an Integration, or use davit route run");
  }
}

/// One bad object does not stop the others. Returns the functions that run.
Task<std::vector<Key>> deploy_all(local::LocalRuntime& runtime, Inputs inputs) {
  for (InputSecret& secret : inputs.secrets) {
    auto stored = co_await open_namespace(runtime, secret.key.ns);
    if (stored) stored = runtime.store_secret(secret.key, std::move(secret.data));
    if (!stored) inputs.problems.add(Severity::error, {}, stored.error().message);
  }
  for (const auto& [component, place] : inputs.mesh.components()) {
    inputs.problems.set_file(place.file);
    inputs.problems.add(Severity::warning, place.at,
                        component.key.name + ": Function Mesh needs Kubernetes");
  }
  std::vector<Key> deployed;
  for (const openfaas::Definition& definition : inputs.functions) {
    const Key& key = definition.function.key;
    const auto warnings = co_await deploy(runtime, definition);
    const auto& [file, at] = inputs.places[key];
    inputs.problems.set_file(file);
    if (!warnings)
      inputs.problems.add(Severity::error, at, key.name + ": " + warnings.error().message);
    for (const std::string& warning : warnings.value_or(Strings())) {
      inputs.problems.add(Severity::warning, at, key.name + ": " + warning);
    }
    if (warnings) deployed.push_back(key);
  }
  tell_problems(inputs.problems);
  co_return deployed;
}

void greet(const UpOptions& options, std::string_view url, const Path& password_file,
           std::span<const Key> functions) {
  constexpr std::size_t most_shown = 10;
  say("Davit is up at {}", url);
  say("Log in:");
  say("  davit login --gateway {} --password-stdin < {}", url, password_file.string());
  if (!functions.empty()) say("Call:");
  for (const Key& key : functions.first(std::min(functions.size(), most_shown))) {
    say("  curl {}/function/{} -d world", url,
        key.ns == options.platform.function_namespace ? key.name : to_string(key));
  }
}

Task<Result<Exit>> up(const UpOptions& options) {
  if (const auto sane = options.platform.check(); !sane)
    co_return wrong_usage(sane.error().message);
  for (const std::string& path : options.paths) {
    if (std::error_code ignored; path != "-" && !std::filesystem::exists(path, ignored)) {
      co_return fail(Fault::not_found, "there is no file or folder {}", quote(path));
    }
  }
  const std::string& default_namespace = options.platform.function_namespace;
  become_server();
  const Path folder =
      absolute(options.state_folder.empty() ? default_state_folder() : options.state_folder);
  CO_TRY_LET(watchdog, find_watchdog());
  CO_TRY_LET(state, local::State::open(folder));
  CO_TRY_LET(password, password_in(folder / "password"));
  CO_TRY_LET(doors, Platform::Doors::open(options.platform, folder / "queue.db"));
  const std::string url = doors.url("127.0.0.1");

  Inputs inputs = read_inputs(options.paths, {.otherwise_namespace = default_namespace,
                                              .otherwise_other_namespace = default_namespace,
                                              .camel = {.camel_image = "none", .gateway_url = url},
                                              .image_optional = true});
  add_integrations(inputs, folder / "integrations");
  local::LocalRuntime runtime(std::move(state), {folder, watchdog, default_namespace});
  CO_TRY(runtime.load());
  const std::vector<Key> deployed = co_await deploy_all(runtime, std::move(inputs));
  runtime.resume();
  Platform platform(options.platform, std::move(doors), runtime, {.password = password}, {});
  Job scaler;
  scaler.start(platform.scaler().run());
  Job triggers;
  triggers.start(platform.triggers().run());
  greet(options, url, folder / "password", deployed);

  co_await net::stop_signal();
  co_await platform.drain();
  co_await platform.scaler().save_history();
  scaler.cancel();
  co_await runtime.stop(after(5s));
  co_return Exit::done;
}

}  // namespace

Command up_command() {
  auto options = std::make_shared<UpOptions>();
  return {
      .name = "up",
      .help = "Run functions on this machine, with no Kubernetes and no containers",
      .examples = {"davit up stack.yml", "davit up --listen 127.0.0.1:9000 --state-dir ./state"},
      .flags = Flags{{"PATH", &options->paths, "Stack files, manifests or folders to deploy"},
                     {"--state-dir", &options->state_folder,
                      "Folder for the state and the password; ~/.local/state/davit by default"}} +
               options->platform.flags(),
      .run = run_with(options, up)};
}

}  // namespace davit::cli
