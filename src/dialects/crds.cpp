#include "dialects/crds.hpp"

#include "base/yaml.hpp"

namespace davit {

JsonArray crds_in(const CrdGroup& group) {
  return load_yaml(group.yaml).documents.at(0).json.at("items").as_array();
}

}  // namespace davit
