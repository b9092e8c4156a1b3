#pragma once

#include "rightsizing/advice/forecast.hpp"
#include "rightsizing/advice/history.hpp"

namespace davit::rightsizing {

enum class Policy : std::uint8_t { davit, stock };
std::optional<Policy> policy_named(std::string_view name);

enum class Confidence : std::uint8_t { low, medium, high };
std::string_view name_of(Confidence confidence);
Confidence confidence_in(const History& history);

/// How far above the size of an OOM kill memory is advised: the larger of the two.
struct OomBump {
  double ratio = 1.2;
  Amount bytes = 100 * mebibyte;
  bool operator==(const OomBump&) const = default;
};

struct Question {
  Policy policy = Policy::davit;
  Horizon horizon = Horizon::day;
  Timestamp now;
  std::size_t containers = 1;  // In the pod.
  OomBump oom_bump;
  bool moves_limits = true;  // A resize keeps their ratio to the requests.
};

constexpr PerResource<Amount> least_advice{10, 32 * mebibyte};

/// In whole millicores and MiB. A resource of which nothing is known has none.
using Advice = PerResource<std::optional<Range>>;
Advice advise(const History& history, const Question& question);

}  // namespace davit::rightsizing
