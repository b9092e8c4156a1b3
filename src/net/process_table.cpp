#include "net/process_table.hpp"

#include <unistd.h>

#include <csignal>

#include "base/files.hpp"
#include "base/text.hpp"

namespace davit::net {

std::vector<ProcessInfo> list_processes() {
  std::vector<ProcessInfo> processes;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; entry != end;
       entry.increment(error)) {
    const auto pid = parse_integer(entry->path().filename().string());
    const std::string stat = pid ? read_file(entry->path() / "stat").value_or("") : "";
    // The fields of proc(5) from the third on. The second is a name, which may hold anything.
    const Strings fields = split(std::string_view(stat).substr(stat.rfind(')') + 1), ' ');
    if (!pid || fields.size() < 22 || fields[0] == "Z") continue;
    const auto field = [&](std::size_t number) {
      return parse_integer(fields[number - 3]).value_or(0);
    };
    processes.push_back(
        {static_cast<pid_t>(*pid), static_cast<pid_t>(field(6)),
         Duration(1s) / ::sysconf(_SC_CLK_TCK) * (field(14) + field(15) + field(16) + field(17)),
         field(24) * ::sysconf(_SC_PAGESIZE)});
  }
  return processes;
}

void kill_session(pid_t session) {
  // Again, in case one forked while the list was read.
  for (int round = 0, killed = 1; round < 3 && killed > 0; ++round) {
    killed = 0;
    for (const ProcessInfo& process : list_processes()) {
      if (process.session == session && process.pid != ::getpid() &&
          ::kill(process.pid, SIGKILL) == 0) {
        ++killed;
      }
    }
  }
}

}  // namespace davit::net
