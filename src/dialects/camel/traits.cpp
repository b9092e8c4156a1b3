#include "dialects/camel/traits.hpp"

#include "dialects/crds.hpp"
#include "dialects/schema.hpp"
#include "dsl/uri.hpp"

namespace davit::camel {
namespace {

View known_traits() {
  return spec_schema("camel", "Integration")["properties"]["traits"]["properties"];
}

std::vector<std::string_view> keys_of(View object) {
  std::vector<std::string_view> keys;
  for (const auto& member : object.members()) keys.emplace_back(member.key());
  return keys;
}

/// The key of `object` that `name` is a spelling of.
std::string_view key_like(View object, std::string_view name) {
  const auto keys = keys_of(object);
  const auto found = std::ranges::find(keys, dsl::plain_name(name), dsl::plain_name);
  return found != keys.end() ? *found : "";
}

/// A misspelt placement rule would be dropped, so that is an error.
void report_unknown(const Field& field, std::string_view trait, std::string_view what) {
  is_one_of(trait, {"affinity", "toleration"}) ? field.error("{}", what)
                                               : field.warn("has no effect: {}", what);
}

void warn_of_unknown(const Field& field, std::string_view trait) {
  if (is_one_of(trait, {"builder", "dependencies", "platform", "quarkus", "registry"})) {
    field.warn("has no effect, as Davit builds nothing");
  } else if (!is_one_of(trait, {"gc", "kamelets", "pod", "error-handler"})) {  // Always on.
    const auto known = keys_of(known_traits());
    report_unknown(field, nearest(trait, known).value_or(""),
                   "Davit has no trait " + with_hint(trait, known));
  }
}

}  // namespace

Traits::Traits(const Field& object) : root_(object["spec"]["traits"]) {
  for (const Field& trait : root_.members()) {
    if (key_like(known_traits(), trait.key()).empty()) {
      const View settings = trait.view();
      const bool is_off = settings["enabled"].json() == false ||
                          settings["configuration"]["enabled"].json() == false;
      if (!is_off) warn_of_unknown(trait, trait.key());
      continue;
    }
    for (const Field& holder : {trait["configuration"], trait}) {
      for (const Field& setting : holder.members()) {
        if (setting.key() != "configuration") take(trait.key(), setting.key(), setting, false);
      }
    }
  }
  for (const Field& annotation : object["metadata"]["annotations"].members()) {
    if (!annotation.key().starts_with(trait_prefix)) continue;
    const auto [trait, key, found] = cut(cut(annotation.key(), "/").after, ".");
    if (!key_like(known_traits(), trait).empty()) {
      take(trait, key, annotation, true);
    } else if (key != "enabled" || annotation.text() != "false") {
      warn_of_unknown(annotation, trait);
    }
  }
}

void Traits::take(std::string_view trait, std::string_view key, const Field& field,
                  bool from_text) {
  trait = key_like(known_traits(), trait);
  const View keys = known_traits()[trait]["properties"];
  const std::string_view name = key_like(keys, key);
  if (name.empty()) {
    report_unknown(
        field, trait,
        fmt::format("Davit's {} trait has no key {}", trait, with_hint(key, keys_of(keys))));
    return;
  }
  Field value = field;
  if (const auto type = keys[name]["type"].text();
      from_text && is_one_of(type, {"array", "object"})) {
    const std::string text(trim(field.text()));
    YamlFile file = text.starts_with('[') || text.starts_with('{') ? load_yaml(text) : YamlFile();
    for (const SyntaxError& error : file.errors) field.error("{}", error.message);
    if (file.documents.empty()) file.documents.push_back({JsonArray(1, Json(text))});
    value = field.embedded(parsed_.emplace_back(std::move(file.documents.front())));
  }
  if (!value.present()) return;
  object_at(values_, trait)[name] = conform(value, keys[name]);
  fields_.insert_or_assign({std::string(trait), std::string(name)}, std::move(value));
}

Field Traits::Trait::operator[](std::string_view key) const {
  static const Json nothing;
  // The others are either asked whether they are on, or cannot be turned off.
  if (is_one_of(name_, {"jvm", "owner"}) && key != "enabled" && !enabled())
    return {nothing, all_.root_.problems()};
  const auto found = all_.fields_.find({std::string(name_), std::string(key)});
  return found != all_.fields_.end() ? found->second : all_.root_[name_][key];
}

std::string Traits::Trait::text(std::string_view key, std::string_view otherwise) const {
  const std::string given = (*this)[key].text();
  return given.empty() ? std::string(otherwise) : given;
}

int Traits::Trait::number(std::string_view key, int otherwise) const {
  return (*this)[key].integer(0, INT32_MAX).value_or(otherwise);
}

}  // namespace davit::camel
