#include "rightsizing/live/owner_reader.hpp"

#include "rightsizing/live/in_parallel.hpp"

namespace davit::rightsizing {
namespace {

constexpr Duration long_life = 1h;
constexpr Duration short_life = 1min;

/// It becomes part of a path, and anyone who can make a pod can choose it.
bool is_api_version(std::string_view text) {
  const auto [group, version, has_group] = cut(text, "/");
  return has_group ? is_dns_subdomain(group) && is_dns_label(version) : text == "v1";
}

}  // namespace

Task<> OwnerReader::read_for(const Scene& scene) {
  for (const auto& vpa : scene.vpas) {
    if (!vpa->spec.selector) co_await discover(vpa->spec.target);
  }
  // Each round reaches one level higher.
  std::set<std::string> done;
  for (auto due = due_in(scene, done); !due.empty(); due = due_in(scene, done)) {
    for (const Reference& reference : due) {
      done.insert(reference.uid);
      co_await discover(reference);
    }
    co_await in_parallel(due, std::bind_front(&OwnerReader::read, this, std::cref(scene.ns)));
  }
}

std::vector<Reference> OwnerReader::due_in(const Scene& scene,
                                           const std::set<std::string>& except) const {
  const Instant now = Clock::now();
  std::set<std::string_view> seen;
  std::vector<Reference> due;
  for (const auto& pod : scene.pods) {
    for (const Reference* reference : owners_.ancestors(*pod)) {
      const auto age = ages_.find(reference->uid);
      const bool fresh = age != ages_.end() && now - age->second.read_at < age->second.lifetime;
      if (fresh || reference->kind == "Node" || except.contains(reference->uid)) continue;
      if (seen.insert(reference->uid).second) due.push_back(*reference);
    }
  }
  return due;
}

Task<> OwnerReader::discover(const Reference& reference) {
  const std::string& api_version = reference.api_version;
  if (!is_api_version(api_version)) co_return;
  const auto [entry, is_new] = discoveries_.try_emplace(api_version);
  Discovery& discovery = entry->second;
  const Duration lifetime = discovery.kinds.contains(reference.kind) ? long_life : short_life;
  if (!is_new && Clock::now() - discovery.asked_at < lifetime) co_return;
  discovery.asked_at = Clock::now();

  const auto list =
      co_await api_.get((api_version == "v1" ? "/api/" : "/apis/") + api_version, 10s);
  if (!list) co_return;
  const View all = View(*list)["resources"];
  for (const View resource : all.items()) {
    const std::string plural = resource["name"].string();
    if (plural.contains('/')) continue;
    discovery.kinds[resource["kind"].string()] = {plural, resource["namespaced"].flag(),
                                                  all.find("name", plural + "/scale").exists()};
    owners_.served_kinds.emplace(reference.group(), resource["kind"].text());
  }
}

Task<> OwnerReader::read(const std::string& ns, const Reference& reference) {
  Result<Json> object = fail(Fault::unavailable, "the API server has no such kind in {}",
                             quote(reference.api_version));
  Owner::Scale scale = Owner::Scale::none;
  const auto& kinds = discoveries_[reference.api_version].kinds;
  if (const auto found = kinds.find(reference.kind); found != kinds.end()) {
    const Kind kind = found->second;
    const std::string path =
        kube::Resource{reference.api_version, reference.kind, kind.plural}.path(
            {kind.namespaced ? ns : "", reference.name});
    object = co_await api_.get(path);
    if (kind.has_scale && !is_well_known(reference)) scale = co_await read_scale(path + "/scale");
  }

  // After a failure, what was known stands: a moment's 404 must not split a history.
  Owner& owner = owners_.by_uid[reference.uid];
  owner.scale = scale;
  owner.trouble = object ? "" : object.error().message;
  if (object) {
    owner.replaced = kube::uid_of(*object) != reference.uid;
    owner.owners = read_owners(*object);
    if (is_well_known(reference)) owner.containers = containers_in_template(*object);
  }
  Duration lifetime = long_life;
  if (!object) lifetime = failed_with(object, Fault::forbidden) ? 10min : short_life;
  ages_[reference.uid] = {Clock::now(), lifetime};
}

Task<Owner::Scale> OwnerReader::read_scale(std::string path) {
  const auto scale = co_await api_.get(std::move(path));
  // The server answers 500 while the object has no replicas. If Davit alone cannot read it, the
  // safe guess is that the stock updater can.
  if (failed_with(scale, Fault::internal) || failed_with(scale, Fault::not_found))
    co_return Owner::Scale::none;
  const bool selects = !scale || !View(*scale)["status"]["selector"].text().empty();
  co_return selects ? Owner::Scale::with_selector : Owner::Scale::without_selector;
}

void OwnerReader::doubt(const Scene& scene) {
  for (const auto& pod : scene.pods) {
    const auto ancestors = owners_.ancestors(*pod);
    const auto age = ancestors.empty() ? ages_.end() : ages_.find(ancestors.back()->uid);
    if (age != ages_.end()) age->second.lifetime = short_life;
  }
}

void OwnerReader::forget_unused() {
  const Instant long_ago = after(-2 * long_life);
  std::erase_if(ages_, [&](const auto& entry) { return entry.second.read_at < long_ago; });
  std::erase_if(owners_.by_uid, [&](const auto& entry) { return !ages_.contains(entry.first); });
}

}  // namespace davit::rightsizing
