#pragma once

#include "kube/watcher.hpp"

namespace davit::rightsizing {

/// A watched resource, held as parsed values. A cluster's worth of pods as JSON would take more
/// memory than all of their history, so the store below keeps only names and versions.
template <class T>
class Mirror {
 public:
  using Value = std::shared_ptr<const T>;
  /// Either side is empty if there was, or is, no object.
  using Observer = std::function<void(const Value& before, const Value& now)>;

  explicit Mirror(T (*parse)(View), Observer observer = {})
      : parse_(parse), observer_(std::move(observer)) {
    store_.observe(std::bind_front(&Mirror::commit, this));
  }
  Mirror(const Mirror&) = delete;

  void start(kube::Watcher& watcher, kube::Watch watch) {
    watch.trim = std::bind_front(&Mirror::stage, this);
    watcher.start(watch, store_);
  }
  /// Takes an object as a watch would.
  void put(JsonObject object) {
    stage(object);
    store_.put(std::move(object));
  }

  const std::map<Key, Value>& all() const { return values_; }
  std::vector<Value> in(const std::string& ns) const {
    std::vector<Value> found;
    for (auto at = values_.lower_bound({ns, ""}); at != values_.end() && at->first.ns == ns; ++at) {
      found.push_back(at->second);
    }
    return found;
  }
  Task<> catch_up_with(View written) { return store_.catch_up_with(written); }

 private:
  /// A list takes effect only once it is whole, so values wait here until the store has changed.
  void stage(JsonObject& object) {
    Json whole = std::exchange(object, {});
    const Key key = kube::key_of(whole);
    const kube::Object known = store_.find(key);
    if (!known || kube::version_of(*known) != kube::version_of(whole)) {
      staged_[key] = std::make_shared<const T>(parse_(whole));
    }
    JsonObject& metadata = object_at(whole.get_object(), "metadata");
    kube::keep_only(metadata, {"namespace", "name", "resourceVersion"});
    object["metadata"] = std::move(metadata);
  }

  void commit(View before, View now) {
    const Key key = kube::key_of(now.exists() ? now : before);
    const auto staged = staged_.extract(key);
    if (now.exists() && !staged) return;
    const Value fresh = now.exists() ? staged.mapped() : nullptr;
    const Value old = std::exchange(values_[key], fresh);
    if (!fresh) values_.erase(key);
    if (observer_) observer_(old, fresh);
  }

  T (*parse_)(View);
  Observer observer_;
  kube::Store store_;
  std::map<Key, Value> staged_;
  std::map<Key, Value> values_;
};

}  // namespace davit::rightsizing
