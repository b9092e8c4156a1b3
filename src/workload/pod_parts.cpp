#include "workload/pod_parts.hpp"

namespace davit {

void put_by_key(JsonArray& list, std::string_view key, Json item) {
  const auto* earlier = std::ranges::find_if(
      list, [&](View other) { return other[key].json() == View(item)[key].json(); });
  if (earlier != list.end()) list.erase(earlier);
  list.push_back(std::move(item));
}

std::string volume_name(std::string_view text) {
  std::string name;
  for (const char c : text) {
    if (is_alphanumeric(c) || c == '-') {
      name += to_lower(c);
    } else if (!name.ends_with('-')) {
      name += '-';
    }
  }
  name.resize(std::min<std::size_t>(name.size(), 63));
  name.erase(name.find_last_not_of('-') + 1);
  return name.erase(0, name.find_first_not_of('-'));
}

}  // namespace davit
