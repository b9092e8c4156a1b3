#include "diagnosis/managers.hpp"

namespace davit::diagnosis {
namespace {

/// `k:{"name":"app"}` stands for the item of a list that has those members.
Json item_key(std::string_view entry) {
  return entry.starts_with("k:") ? parse_json(entry.substr(2)).value_or(Json()) : Json();
}

bool covers(View fields, std::span<const Change::Step> path) {
  for (const auto& [key, item] : path) {
    if (fields.exists() && fields.members().empty())
      return true;  // It has the whole of this value.
    View next = item ? View() : fields["f:" + key];
    for (const auto& [entry, inner] : fields.members()) {
      const Json named = item_key(entry);
      if (item && View(named)[key].text() == *item) next = inner;
    }
    fields = next;
  }
  return fields.exists();
}

}  // namespace

std::vector<Writer> writers_of(View object, std::span<const Change::Step> path) {
  std::vector<Writer> writers;
  for (const View entry : object["metadata"]["managedFields"].items()) {
    if (entry["fieldsV1"].members().empty() || !covers(entry["fieldsV1"], path)) continue;
    writers.push_back({entry["manager"].string(), entry["time"].string(),
                       entry["operation"].text() == "Apply",
                       entry["subresource"].text() == "scale"});
  }
  std::ranges::sort(writers, {}, &Writer::time);
  return writers;
}

}  // namespace davit::diagnosis
