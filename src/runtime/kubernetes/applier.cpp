#include "runtime/kubernetes/applier.hpp"

#include "base/log.hpp"
#include "runtime/kubernetes/replica_count.hpp"
#include "workload/counts.hpp"
#include "workload/selector.hpp"

namespace davit::kubernetes {
namespace {

/// A selector cannot change, so a Deployment that was adopted keeps the one that it came with.
void keep_selector(JsonObject& wanted, View live) {
  const View selector = live["spec"]["selector"];
  if (!selector.exists()) return;
  JsonObject& spec = object_at(wanted, "spec");
  if (selector.json() == spec["selector"]) return;
  spec["selector"] = selector.json();
  JsonObject& labels = object_at(object_at(object_at(spec, "template"), "metadata"), "labels");
  for (const auto& [key, value] : selector["matchLabels"].members()) labels[key] = value;
}

}  // namespace

Applier::Applier(Cluster& cluster, const Workload& workload, const kube::Resource& owner_kind,
                 View owner)
    : cluster_(cluster),
      workload_(workload),
      owner_reference_{{"apiVersion", owner_kind.api_version},
                       {"kind", owner_kind.kind},
                       {"name", kube::key_of(owner).name},
                       {"uid", kube::uid_of(owner)},
                       {"controller", true}},
      owner_uid_(kube::uid_of(owner)) {}

Key Applier::Child::key() const {
  const View metadata = wanted.at("metadata");
  return {metadata["namespace"].string(), metadata["name"].string()};
}

Observation Applier::observation() const {
  return observe(workload_,
                 {cluster_.deployments.group(workload_.key), cluster_.pods.group(workload_.key),
                  cluster_.nodes, cluster_.autoscalers});
}

Task<Result<>> Applier::apply(Children children) {
  std::vector<Child> found;
  for (JsonObject& deployment : children.deployments) {
    CO_TRY_LET(child,
               co_await locate(kube::deployments, cluster_.deployments, std::move(deployment)));
    found.push_back(std::move(child));
  }
  if (children.service) {
    CO_TRY_LET(child, co_await locate(kube::services, cluster_.services, *children.service));
    found.push_back(std::move(child));
  }
  for (const Child& child : found) CO_TRY(check_claim(child));

  for (Child& child : found) CO_TRY(co_await take_possession(child));
  for (std::size_t i = 0; i < workload_.pools.size(); ++i) {
    CO_TRY(co_await apply_pool(found[i], workload_.pools[i]));
  }
  if (children.service) CO_TRY(co_await write(found.back()));
  CO_TRY(co_await apply_budget(std::move(children.disruption_budget)));
  co_return co_await retire_pools();
}

Task<Result<Applier::Child>> Applier::locate(const kube::Resource& resource, kube::Store& store,
                                             JsonObject wanted) {
  Child child{&resource, &store, std::move(wanted)};
  child.live = store.find(child.key());
  child.claim = claim_on(kube::view_of(child.live), workload_, owner_uid_);
  if (child.claim == Claim::ours) co_return child;

  // The store has only labelled objects, and may be behind. Neither will do before a takeover.
  auto live = co_await cluster_.api.get(resource.path(child.key()));
  if (!live && live.error().fault != Fault::not_found) co_return std::unexpected(live.error());
  child.live = live ? std::make_shared<const Json>(std::move(*live)) : nullptr;
  child.claim = claim_on(kube::view_of(child.live), workload_, owner_uid_);
  co_return child;
}

Result<> Applier::check_claim(const Child& child) const {
  if (child.claim == Claim::neighbours) {
    return fail(Fault::forbidden, "the {} {} belongs to the function {}", child.resource->kind,
                quote(child.key().name), quote(child.store->group_of(*child.live).name));
  }
  if (child.claim == Claim::foreign && !workload_.adopt) {
    return fail(Fault::forbidden,
                "the {} {} was made by another tool, and is left alone; the annotation "
                "{}: \"true\" takes it over",
                child.resource->kind, quote(child.key().name), adopt_annotation);
  }
  return {};
}

Task<Result<>> Applier::take_possession(Child& child) {
  if (child.claim == Claim::predecessors) {
    CO_TRY(co_await remove_child(cluster_.api, *child.resource, *child.store, child.live));
    child.live = nullptr;
  } else if (child.claim == Claim::foreign) {
    CO_TRY(co_await cluster_.api.patch(child.resource->path(child.key()),
                                       adoption_patch(*child.live)));
    log::info("{}: adopting the {} {}", to_string(workload_.key), child.resource->kind,
              child.key().name);
  }
  co_return {};
}

Task<Result<>> Applier::write(Child& child) {
  const Json wanted = stamped(child.wanted, owner_reference_);
  if (child.live && is_current(wanted, *child.live)) co_return {};
  auto written = co_await cluster_.api.apply(child.resource->path(child.key()), wanted);
  if (!written) co_return std::unexpected(written.error());
  child.live = std::make_shared<const Json>(std::move(*written));
  co_await child.store->catch_up_with(*child.live);
  co_return {};
}

// The count is settled before the bounds are recorded, so a crash in between repeats it.
Task<Result<>> Applier::apply_pool(Child& child, const Pool& pool) {
  const View live = kube::view_of(child.live);
  keep_selector(child.wanted, live);
  const std::string bounds = bounds_text(workload_, pool);
  if (const auto recorded = kube::annotation_of(live, bounds_annotation); recorded != bounds) {
    const bool scaled_by_others = !cluster_.autoscalers.group(child.key()).empty();
    const int current = live["spec"]["replicas"].count();
    if (recorded.empty() && child.claim != Claim::foreign) {
      CO_TRY(co_await create_pool(child, observation().live.pool(pool.name)->desired));
    } else if (const int fitted = rebounded_count(workload_, pool, current);
               fitted != current && !scaled_by_others) {
      CO_TRY(co_await set_replica_count(cluster_, child.key(), current, fitted));
    }
  }
  object_at(object_at(child.wanted, "metadata"), "annotations")[bounds_annotation] = bounds;
  co_return co_await write(child);
}

// With no `replicas` a Deployment starts at 1, so one that is to start at 0 begins paused.
Task<Result<>> Applier::create_pool(Child& child, int count) {
  if (count == 1 && !child.live) co_return {};
  Child first = child;
  if (count == 0) object_at(first.wanted, "spec")["paused"] = true;
  CO_TRY(co_await write(first));
  CO_TRY(co_await set_replica_count(cluster_, child.key(), std::nullopt, count));
  co_return {};
}

// A pod with two budgets cannot be evicted at all, so a user's own takes the place of Davit's.
bool Applier::has_users_budget() const {
  for (const Key& group : {Key{workload_.key.ns, ""}, workload_.key}) {
    for (const kube::Object& budget : cluster_.budgets.group(group)) {
      if (!kube::annotation_of(*budget, applied_annotation).empty()) continue;
      const View selector = View(*budget)["spec"]["selector"];
      if (kube::key_of(*budget) == workload_.key) return true;
      if (selector.exists() && selects(selector, workload_.pod_labels)) return true;
    }
  }
  return false;
}

Task<Result<>> Applier::apply_budget(JsonObject budget) {
  if (observation().live.desired() < least_replicas_for_budget || has_users_budget()) {
    const kube::Object live = cluster_.budgets.find(workload_.key);
    if (claim_on(kube::view_of(live), workload_, owner_uid_) != Claim::ours) co_return {};
    co_return co_await remove_child(cluster_.api, kube::disruption_budgets, cluster_.budgets, live);
  }
  CO_TRY_LET(child, co_await locate(kube::disruption_budgets, cluster_.budgets, std::move(budget)));
  if (child.claim == Claim::foreign || child.claim == Claim::neighbours) co_return {};
  CO_TRY(co_await take_possession(child));
  co_return co_await write(child);
}

Task<Result<>> Applier::retire_pools() {
  const Observation seen = observation();
  for (const LivePool& pool : seen.live.pools) {
    if (!pool.retiring || !seen.may_retire) continue;
    const Key key{workload_.key.ns, deployment_name(workload_.key, pool.name)};
    CO_TRY(co_await remove_child(cluster_.api, kube::deployments, cluster_.deployments,
                                 cluster_.deployments.find(key)));
  }
  co_return {};
}

Task<Result<>> remove_child(kube::Api& api, const kube::Resource& resource, kube::Store& store,
                            kube::Object child) {
  if (!child) co_return {};
  const auto removed =
      co_await api.remove(resource.path(kube::key_of(*child)), std::string(kube::uid_of(*child)));
  if (!removed && removed.error().fault != Fault::not_found) co_return removed;
  co_await store.catch_up_with_removal(*child);
  co_return {};
}

}  // namespace davit::kubernetes
