#pragma once

#include "base/time.hpp"
#include "rightsizing/resources.hpp"

namespace davit::rightsizing {

struct Recommendation {
  std::string container;
  Amounts target;
  Amounts lower;
  Amounts upper;
  Amounts uncapped;
  bool operator==(const Recommendation&) const = default;
};

struct VpaCondition {
  std::string type;
  bool holds = true;
  std::string reason;
  std::string message;
  Timestamp since;
  bool operator==(const VpaCondition&) const = default;
};

struct VpaStatus {
  std::optional<std::int64_t> observed_generation;  // Older CRDs drop it.
  std::vector<Recommendation> recommendations;      // By name.
  std::vector<VpaCondition> conditions;

  const Recommendation* find(std::string_view container) const;
  const VpaCondition* condition(std::string_view type) const;
};

VpaStatus read_vpa_status(View status);
JsonObject to_json(const VpaStatus& status);

}  // namespace davit::rightsizing
