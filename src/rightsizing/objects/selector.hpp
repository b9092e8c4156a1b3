#pragma once

#include "workload/constraint.hpp"

namespace davit::rightsizing {

/// A label selector as kubectl's -l takes it.
class Selector {
 public:
  /// Empty text is refused, where Kubernetes would take it for everything.
  static Result<Selector> parse(std::string_view text);

  bool selects(const StringMap& labels) const;
  /// The same text whatever the spacing and order.
  std::string normal_form() const;
  bool operator==(const Selector&) const = default;

 private:
  std::vector<Constraint> rules_;
};

}  // namespace davit::rightsizing
