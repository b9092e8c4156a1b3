#pragma once

#include <map>
#include <optional>

#include "base/names.hpp"
#include "base/time.hpp"

namespace davit {

struct Usage {
  double millicores = 0;
  double memory_bytes = 0;

  Usage& operator+=(const Usage& other) {
    millicores += other.millicores;
    memory_bytes += other.memory_bytes;
    return *this;
  }
};

/// By pod, or by replica.
using Usages = std::map<Key, Usage>;

/// Turns readings of the CPU time that something has used so far into a rate.
class CpuRate {
 public:
  /// Readings that follow the last one by less than a second are passed over.
  void record(Timestamp at, double cpu_seconds) {
    if (at_ && at - *at_ < 1s) return;
    // A total that falls belongs to a process that has restarted.
    if (at_ && cpu_seconds >= cpu_seconds_) {
      millicores_ = 1000 * (cpu_seconds - cpu_seconds_) / to_seconds(at - *at_);
    }
    at_ = at;
    cpu_seconds_ = cpu_seconds;
  }

  /// There is none until the second reading.
  std::optional<double> millicores() const { return millicores_; }
  bool older_than(Timestamp time) const { return at_ < time; }

 private:
  std::optional<Timestamp> at_;
  double cpu_seconds_ = 0;
  std::optional<double> millicores_;
};

}  // namespace davit
