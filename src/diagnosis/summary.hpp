#pragma once

#include "dialects/openfaas/status.hpp"
#include "kube/resource.hpp"

// A workload of any kind, in one line.
namespace davit::diagnosis {

constexpr std::string_view http_function = "function";

struct Subject {
  std::string kind;  // `http_function`, or the word of a `Kind`.
  Key key;
};

/// The kinds besides HTTP functions.
struct Kind {
  std::string_view word;
  kube::Resource resource;
};
std::span<const Kind> other_kinds();

enum class State : std::uint8_t { ready, asleep, changing, failing };

struct Summary {
  Subject subject;
  State state = State::changing;
  std::string message;
  std::optional<int> replicas;
  std::optional<int> desired;
};

Summary summary_of(const openfaas::FunctionState& function);
/// From the status that its operator has written.
Summary summary_of(const Kind& kind, View object);
/// A mesh's own status does not tell an entry that is starting from one that keeps failing.
void add_entry(Summary& mesh, const Summary& entry);

}  // namespace davit::diagnosis
