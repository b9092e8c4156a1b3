#include "net/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "base/on_exit.hpp"
#include "net/signals.hpp"

namespace davit::net {
namespace {

std::vector<char*> c_strings(const Strings& strings) {
  std::vector<char*> pointers;
  for (const auto& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Result<Pipe> open_pipe(std::size_t our_end) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail_errno("cannot make a pipe");
  ::fcntl(ends.at(our_end), F_SETFL, O_NONBLOCK);
  return Pipe{Stream(Descriptor(UniqueFd(ends.at(our_end))), Stream::Kind::pipe),
              UniqueFd(ends.at(1 - our_end))};
}

Result<pid_t> spawn(const Path& program, const Command& command) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  const OnExit release([&] {
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
  });

  const int count = static_cast<int>(command.descriptors.size());
  std::vector<UniqueFd> copies;  // Above the targets, so that no target overwrites a source.
  for (int target = 0; target < count; ++target) {
    if (const int source = command.descriptors[target]; source < 0) {
      posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
    } else {
      copies.emplace_back(::fcntl(source, F_DUPFD_CLOEXEC, count));
      posix_spawn_file_actions_adddup2(&actions, copies.back().get(), target);
    }
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, std::max(count, 3));
  if (!command.folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, command.folder.c_str());
  }

  const sigset_t none = signal_set({});
  const sigset_t defaults = signal_set({SIGPIPE, SIGINT, SIGTERM});
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  constexpr std::array group_flags = {0, POSIX_SPAWN_SETPGROUP, POSIX_SPAWN_SETSID};
  posix_spawnattr_setflags(&attributes,
                           static_cast<short>(POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF |
                                              group_flags.at(std::to_underlying(command.group))));

  Strings environment;
  for (const auto& [name, value] : command.environment) {
    environment.push_back(fmt::format("{}={}", name, value));
  }
  pid_t pid = 0;
  errno = ::posix_spawn(&pid, program.c_str(), &actions, &attributes,
                        c_strings(command.arguments).data(), c_strings(environment).data());
  if (errno != 0) return fail_errno("cannot run " + program.string());
  return pid;
}

}  // namespace

void raise_descriptor_limit() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

StringMap own_environment() {
  StringMap variables;
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const auto halves = cut(*entry, "=");
    variables.emplace(halves.before, halves.after);
  }
  return variables;
}

Result<Path> find_program(const std::string& name, std::string_view path, const Path& folder) {
  const Strings places = name.contains('/')
                             ? Strings{"."}
                             : split(path.empty() ? "/usr/local/bin:/usr/bin:/bin" : path, ':');
  bool exists = false;
  for (const std::string& place : places) {
    std::error_code error;
    Path candidate = std::filesystem::absolute(folder / place / name, error);
    if (!std::filesystem::is_regular_file(candidate, error)) continue;
    if (::access(candidate.c_str(), X_OK) == 0) return candidate;
    exists = true;
  }
  if (exists) return fail(Fault::invalid, "{} is not executable", quote(name));
  return fail(Fault::not_found, "the program {} was not found", quote(name));
}

Result<Pipe> Pipe::to_child() { return open_pipe(1); }
Result<Pipe> Pipe::from_child() { return open_pipe(0); }

/// Collects exit statuses while any Process of this thread exists.
class Process::Reaper {
 public:
  static std::shared_ptr<Reaper> shared() {
    thread_local std::weak_ptr<Reaper> current;
    auto reaper = current.lock();
    if (reaper) return reaper;
    current = reaper = std::make_shared<Reaper>();
    reaper->job_.start(reaper->run());
    return reaper;
  }

  std::map<pid_t, Process*> children;

 private:
  Task<> run() {
    Descriptor signals = watch_signals({SIGCHLD});
    while (true) {
      co_await next_signal(signals);
      int status = 0;
      for (pid_t pid = 0; (pid = ::waitpid(-1, &status, WNOHANG)) > 0;) {
        const auto child = children.extract(pid);
        if (!child) continue;
        child.mapped()->status_ = status;
        child.mapped()->ended_.notify_all();
      }
    }
  }

  Job job_;
};

Result<std::unique_ptr<Process>> Process::start(const Command& command) {
  if (command.arguments.empty()) return fail(Fault::invalid, "the command is empty");
  TRY_LET(program, find_program(command.arguments.front(), lookup(command.environment, "PATH"),
                                command.folder));
  auto reaper = Reaper::shared();
  TRY_LET(pid, spawn(program, command));
  return std::unique_ptr<Process>(
      new Process(pid, command.group != Command::Group::shared, std::move(reaper)));
}

Process::Process(pid_t pid, bool leads_group, std::shared_ptr<Reaper> reaper)
    : pid_(pid), leads_group_(leads_group), reaper_(std::move(reaper)) {
  reaper_->children[pid_] = this;
}

Process::~Process() {
  kill();
  if (running()) reaper_->children.erase(pid_);
}

void Process::kill() const {
  if (running()) ::kill(leads_group_ ? -pid_ : pid_, SIGKILL);
}

void Process::signal(int number) const {
  if (running()) ::kill(pid_, number);
}

Task<bool> Process::wait(Instant deadline) {
  return ended_.until([this] { return !running(); }, deadline);
}

std::string Process::outcome() const {
  if (!status_) return "is still running";
  if (WIFEXITED(*status_)) return fmt::format("exited with status {}", WEXITSTATUS(*status_));
  return fmt::format("was ended by signal {}", WTERMSIG(*status_));
}

Task<Result<std::string>> output_of(Command command, Instant deadline) {
  CO_TRY_LET(pipe, Pipe::from_child());
  command.descriptors = {STDIN_FILENO, pipe.theirs.get(), STDERR_FILENO};
  CO_TRY_LET(process, Process::start(command));
  pipe.theirs = {};
  Result<> filled;
  while (filled) filled = co_await pipe.ours.fill(deadline);
  const std::string& name = command.arguments.front();
  if (!failed_with(filled, Fault::closed)) co_return fail_while(name, filled.error());
  co_await process->wait(deadline);
  if (!process->succeeded()) co_return fail(Fault::unavailable, "{} {}", name, process->outcome());
  co_return std::string(pipe.ours.buffered());
}

}  // namespace davit::net
