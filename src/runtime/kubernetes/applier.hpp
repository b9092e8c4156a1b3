#pragma once

#include "runtime/kubernetes/cluster.hpp"
#include "runtime/kubernetes/drift.hpp"
#include "runtime/kubernetes/observe.hpp"
#include "runtime/kubernetes/render.hpp"

namespace davit::kubernetes {

/// Makes one workload's children what the renderer says, whatever kind of object owns them. It
/// writes only what differs, and a run that is cut short is finished by the next.
class Applier {
 public:
  Applier(Cluster& cluster, const Workload& workload, const kube::Resource& owner_kind, View owner);

  /// Fails with `forbidden`, before any write, if a name is taken by something that is not ours.
  Task<Result<>> apply(Children children);

 private:
  struct Child {
    const kube::Resource* resource;
    kube::Store* store;
    JsonObject wanted;
    kube::Object live;
    Claim claim = Claim::absent;

    Key key() const;
  };

  Observation observation() const;
  Task<Result<Child>> locate(const kube::Resource& resource, kube::Store& store, JsonObject wanted);
  Result<> check_claim(const Child& child) const;
  Task<Result<>> take_possession(Child& child);
  Task<Result<>> write(Child& child);
  Task<Result<>> apply_pool(Child& child, const Pool& pool);
  Task<Result<>> create_pool(Child& child, int count);
  bool has_users_budget() const;
  Task<Result<>> apply_budget(JsonObject budget);
  Task<Result<>> retire_pools();

  Cluster& cluster_;
  const Workload& workload_;
  JsonObject owner_reference_;
  std::string owner_uid_;
};

Task<Result<>> remove_child(kube::Api& api, const kube::Resource& resource, kube::Store& store,
                            kube::Object child);

}  // namespace davit::kubernetes
