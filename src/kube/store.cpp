#include "kube/store.hpp"

namespace davit::kube {
namespace {

constexpr Duration longest_lag = 3s;

}  // namespace

Store::Subscription Store::subscribe(Observer observer) {
  std::erase_if(observers_, [](const auto& entry) { return entry.expired(); });
  auto subscription = std::make_shared<Observer>(std::move(observer));
  observers_.push_back(subscription);
  return subscription;
}

Object Store::find(const Key& key) const {
  const auto found = objects_.find(key);
  return found != objects_.end() ? found->second : nullptr;
}

std::vector<Object> Store::group(const Key& key) const {
  std::vector<Object> members;
  if (const auto found = groups_.find(key); found != groups_.end()) {
    for (const std::string& name : found->second) members.push_back(find({key.ns, name}));
  }
  return members;
}

void Store::put(Json object) {
  const Key key = key_of(object);
  announce(swap(key, share(std::move(object))));
}

void Store::erase(const Key& key) { announce(swap(key, nullptr)); }

void Store::replace(std::string_view ns, std::vector<Json> objects) {
  std::set<Key> vanished;
  for (const auto& [key, object] : objects_) {
    if (ns.empty() || key.ns == ns) vanished.insert(key);
  }
  std::vector<Change> changes;
  for (Json& object : objects) {
    const Key key = key_of(object);
    if (vanished.erase(key) > 0 && version_of(*find(key)) == version_of(object)) continue;
    changes.push_back(swap(key, share(std::move(object))));
  }
  for (const Key& key : vanished) changes.push_back(swap(key, nullptr));
  for (const Change& change : changes) announce(change);
}

Store::Change Store::swap(const Key& key, Object now) {
  Change change{find(key), now};
  if (grouping_ && change.before) {
    const auto members = groups_.find(group_of(*change.before));
    members->second.erase(key.name);
    if (members->second.empty()) groups_.erase(members);
  }
  if (grouping_ && now) groups_[group_of(*now)].insert(key.name);
  if (now) {
    objects_[key] = std::move(now);
  } else {
    objects_.erase(key);
  }
  return change;
}

void Store::announce(const Change& change) {
  if (!change.before && !change.now) return;
  for (const auto& entry : observers_) {
    if (const Subscription observer = entry.lock())
      (*observer)(view_of(change.before), view_of(change.now));
  }
  changed_.notify_all();
}

Task<> Store::catch_up_with(View written) {
  const Key key = key_of(written);
  co_await changed_.until([&] { return version_of(view_of(find(key))) >= version_of(written); },
                          after(longest_lag));
}

Task<> Store::catch_up_with_removal(View removed) {
  const Key key = key_of(removed);
  const auto is_gone = [&] {
    const View now = view_of(find(key));
    return uid_of(now) != uid_of(removed) || is_being_deleted(now);
  };
  co_await changed_.until(is_gone, after(longest_lag));
}

}  // namespace davit::kube
