#include "net/signals.hpp"

#include <sys/signalfd.h>

namespace davit::net {

sigset_t signal_set(std::initializer_list<int> numbers) {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : numbers) sigaddset(&set, number);
  return set;
}

Descriptor watch_signals(std::initializer_list<int> numbers) {
  const sigset_t set = signal_set(numbers);
  ::pthread_sigmask(SIG_BLOCK, &set, nullptr);
  return Descriptor(UniqueFd(::signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC)));
}

Task<> next_signal(Descriptor& signals) {
  signalfd_siginfo info{};
  while (::read(signals.fd(), &info, sizeof(info)) <= 0) co_await signals.readable(never);
}

void take_over_signals() {
  const sigset_t set = signal_set({SIGTERM, SIGINT, SIGCHLD});
  ::pthread_sigmask(SIG_BLOCK, &set, nullptr);
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
}

Task<> stop_signal() {
  Descriptor signals = watch_signals({SIGTERM, SIGINT});
  co_await next_signal(signals);
}

void set_interruptible(bool is_so) {
  const sigset_t set = signal_set({SIGTERM, SIGINT});
  ::pthread_sigmask(is_so ? SIG_UNBLOCK : SIG_BLOCK, &set, nullptr);
}

}  // namespace davit::net
