#pragma once

#include "base/files.hpp"
#include "base/json.hpp"

namespace davit::cli {

/// The logins in faas-cli's configuration file, which both programs can then use. What else the
/// file holds is kept.
class SavedLogins {
 public:
  static Result<SavedLogins> load();

  /// The value of the Authorization header for a gateway, or empty text.
  std::string authorization(std::string_view gateway) const;

  void remember(std::string_view gateway, std::string_view basic_token);
  /// False if there was no such login.
  bool forget(std::string_view gateway);
  Result<> save() const;

  const Path& path() const { return path_; }

 private:
  Path path_;
  JsonObject config_;
};

}  // namespace davit::cli
