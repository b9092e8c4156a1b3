#include "cli/client/saved_logins.hpp"

#include "base/yaml.hpp"
#include "cli/client/gateway_url.hpp"

namespace davit::cli {
namespace {

Path config_folder() {
  if (Path chosen = environment_variable("OPENFAAS_CONFIG"); !chosen.empty()) return chosen;
  if (parse_flag(environment_variable("CI")).value_or(false)) return ".openfaas";
  return Path(environment_variable("HOME")) / ".openfaas";
}

bool is_for(View login, std::string_view gateway) {
  return normal_gateway_url(login["gateway"].text()) == gateway;
}

}  // namespace

Result<SavedLogins> SavedLogins::load() {
  SavedLogins logins;
  logins.path_ = config_folder() / "config.yml";
  if (std::error_code ignored; !std::filesystem::exists(logins.path_, ignored)) return logins;
  TRY_LET(text, read_text_file(logins.path_));
  const YamlFile file = load_yaml(text);
  if (!file.errors.empty()) {
    const SyntaxError& error = file.errors.front();
    return fail(Fault::invalid, "{}:{}:{}: {}; mend or delete this file of saved logins",
                logins.path_.string(), error.at.line, error.at.column, error.message);
  }
  if (!file.documents.empty()) logins.config_ = View(file.documents.front().json).members();
  return logins;
}

std::string SavedLogins::authorization(std::string_view gateway) const {
  const Json* logins = config_.if_contains("auths");
  if (logins == nullptr) return {};
  for (const View login : View(*logins).items()) {
    if (!is_for(login, gateway)) continue;
    return fmt::format("{} {}", login["auth"].text() == "basic" ? "Basic" : "Bearer",
                       login["token"].text());
  }
  return {};
}

void SavedLogins::remember(std::string_view gateway, std::string_view basic_token) {
  forget(gateway);
  array_at(config_, "auths")
      .emplace_back(JsonObject{{"gateway", gateway}, {"auth", "basic"}, {"token", basic_token}});
}

bool SavedLogins::forget(std::string_view gateway) {
  JsonArray& logins = array_at(config_, "auths");
  const auto gone = std::ranges::remove_if(logins, [&](View one) { return is_for(one, gateway); });
  logins.erase(gone.begin(), gone.end());
  return !gone.empty();
}

Result<> SavedLogins::save() const { return write_private_file(path_, to_yaml(config_)); }

}  // namespace davit::cli
