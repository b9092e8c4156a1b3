#pragma once

#include "kube/api.hpp"
#include "rightsizing/pass/census.hpp"

namespace davit::rightsizing {

/// Follows owner references upwards, through kinds of any API group. Owners seldom change hands, so
/// each is read once in a while, and none is watched.
class OwnerReader {
 public:
  explicit OwnerReader(kube::Api& api) : api_(api) {}

  /// Reads what is not known of the scene's owners. One that cannot be read keeps the reason.
  Task<> read_for(const Scene& scene);
  /// Has the scene's topmost owners read again soon, as something may have adopted them.
  void doubt(const Scene& scene);
  void forget_unused();

  const Owners& owners() const { return owners_; }

 private:
  struct Kind {
    std::string plural;
    bool namespaced = true;
    bool has_scale = false;
  };
  struct Discovery {
    std::map<std::string, Kind> kinds;
    Instant asked_at;
  };
  struct Age {
    Instant read_at;
    Duration lifetime;
  };

  Task<> discover(const Reference& reference);
  Task<> read(const std::string& ns, const Reference& reference);
  Task<Owner::Scale> read_scale(std::string path);
  std::vector<Reference> due_in(const Scene& scene, const std::set<std::string>& except) const;

  kube::Api& api_;
  Owners owners_;
  std::unordered_map<std::string, Age> ages_;     // By UID.
  std::map<std::string, Discovery> discoveries_;  // By apiVersion.
};

}  // namespace davit::rightsizing
