#include "runtime/kubernetes/history.hpp"

namespace davit::kubernetes {
namespace {

constexpr std::uint64_t part_count = 32;

}  // namespace

Task<Result<StringMap>> History::load() {
  stored_.clear();
  StringMap entries;
  CO_TRY(co_await parts_.read([&](const Json& part) {
    const StringMap& data = stored_[kube::key_of(part).name] = View(part)["data"].string_map();
    entries.insert(data.begin(), data.end());
  }));
  co_return entries;
}

Task<Result<>> History::save(StringMap entries) {
  std::map<std::string, StringMap> parts;
  for (const auto& [name, data] : stored_) parts[name] = {};
  for (auto& [key, value] : entries) {
    parts[parts_.name_of(stable_hash(key) % part_count)][key] = std::move(value);
  }

  for (auto& [name, data] : parts) {
    if (stored_[name] == data) continue;
    CO_TRY(co_await parts_.write(name, to_json(data)));
    stored_[name] = std::move(data);
  }
  co_return {};
}

}  // namespace davit::kubernetes
