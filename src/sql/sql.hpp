#pragma once

#include <memory>
#include <variant>

#include "base/files.hpp"
#include "base/text.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace davit {

/// A connection to SQLite that keeps its statements prepared. Failures are `unavailable`.
class Sql {
 public:
  struct Text {
    std::string_view text;
  };
  /// Plain bytes are bound as a blob, which never equals text.
  using Value = std::variant<std::int64_t, std::string_view, Text>;
  using Rows = std::vector<Strings>;

  /// The file is made readable by its owner alone, and each commit is on disk when it returns. A
  /// format above `known_format` is refused.
  static Result<Sql> open(const Path& file, std::int64_t known_format);
  /// As it was when opened. A new file has 0.
  std::int64_t format() const { return format_; }

  /// `statement` must be a literal.
  Result<Rows> run(const char* statement, std::initializer_list<Value> values = {});
  Result<> run_script(const char* statements);
  std::int64_t changes() const;

 private:
  std::unexpected<Error> failure() const;

  std::int64_t format_ = 0;
  std::shared_ptr<sqlite3> connection_;
  std::map<const char*, std::shared_ptr<sqlite3_stmt>> prepared_;
};

}  // namespace davit
