#include "sql/sql.hpp"

#include <fcntl.h>
#include <sqlite3.h>

#include "base/on_exit.hpp"
#include "base/unique_fd.hpp"

namespace davit {

Result<Sql> Sql::open(const Path& file, std::int64_t known_format) {
  if (!UniqueFd(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600))) {
    return fail_errno("cannot open the file");
  }
  sqlite3* connection = nullptr;
  const int status = ::sqlite3_open_v2(file.c_str(), &connection,
                                       SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  Sql sql;
  sql.connection_.reset(connection, ::sqlite3_close_v2);
  if (status != SQLITE_OK) return sql.failure();
  TRY_LET(rows, sql.run("PRAGMA user_version"));
  sql.format_ = parse_integer(rows.at(0).at(0)).value_or(0);
  if (sql.format_ > known_format) {
    return fail(Fault::unsupported, "it has format {}, from a newer Davit; this one reads up to {}",
                sql.format_, known_format);
  }
  TRY(sql.run_script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY"));
  return sql;
}

std::unexpected<Error> Sql::failure() const {
  return fail(Fault::unavailable, "SQLite: {}", ::sqlite3_errmsg(connection_.get()));
}

Result<Sql::Rows> Sql::run(const char* statement, std::initializer_list<Value> values) {
  auto& kept = prepared_[statement];
  if (!kept) {
    sqlite3_stmt* fresh = nullptr;
    if (::sqlite3_prepare_v2(connection_.get(), statement, -1, &fresh, nullptr) != SQLITE_OK) {
      return failure();
    }
    kept.reset(fresh, ::sqlite3_finalize);
  }
  sqlite3_stmt* query = kept.get();
  const OnExit reset([query] { ::sqlite3_reset(query); });
  for (int place = 0; const Value& value : values) {
    if (const auto* bytes = std::get_if<std::string_view>(&value)) {
      ::sqlite3_bind_blob64(query, ++place, bytes->data(), bytes->size(), SQLITE_STATIC);
    } else if (const auto* given = std::get_if<Text>(&value)) {
      ::sqlite3_bind_text64(query, ++place, given->text.data(), given->text.size(), SQLITE_STATIC,
                            SQLITE_UTF8);
    } else {
      ::sqlite3_bind_int64(query, ++place, std::get<std::int64_t>(value));
    }
  }
  Rows rows;
  for (int status = 0; (status = ::sqlite3_step(query)) != SQLITE_DONE;) {
    if (status != SQLITE_ROW) return failure();
    Strings& row = rows.emplace_back(::sqlite3_column_count(query));
    for (int column = 0; std::cmp_less(column, row.size()); ++column) {
      const auto* first = static_cast<const char*>(::sqlite3_column_blob(query, column));
      row[column].assign(first, first + ::sqlite3_column_bytes(query, column));
    }
  }
  return rows;
}

Result<> Sql::run_script(const char* statements) {
  if (::sqlite3_exec(connection_.get(), statements, nullptr, nullptr, nullptr) == SQLITE_OK) {
    return {};
  }
  return failure();
}

std::int64_t Sql::changes() const { return ::sqlite3_changes64(connection_.get()); }

}  // namespace davit
