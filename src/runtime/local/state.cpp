#include "runtime/local/state.hpp"

#include <fcntl.h>
#include <sqlite3.h>
#include <sys/file.h>

#include "base/on_exit.hpp"

namespace davit::local {
namespace {

/// The file holds secrets, so it is made here with the right mode before SQLite sees it.
Result<UniqueFd> open_private(const Path& file) {
  UniqueFd fd(::open(file.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!fd) return fail_errno("cannot open " + file.string());
  return fd;
}

}  // namespace

Result<State> State::open(const Path& folder) {
  std::error_code failure;
  if (create_directories(folder, failure)) {
    permissions(folder, std::filesystem::perms::owner_all, failure);
  }
  if (failure) {
    return fail(Fault::unavailable, "cannot make {}: {}", folder.string(), failure.message());
  }
  State state;
  TRY_LET(lock, open_private(folder / "lock"));
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    return fail(Fault::conflict,
                "another davit up is using {}; stop it, or give another --state-dir",
                folder.string());
  }
  state.lock_ = std::move(lock);
  state.file_ = folder / "state.db";
  TRY(open_private(state.file_));
  sqlite3* database = nullptr;
  ::sqlite3_open(state.file_.c_str(), &database);  // A failure shows in the first statement.
  state.database_.reset(database, ::sqlite3_close);
  TRY(state.migrate());
  return state;
}

Result<> State::migrate() {
  TRY_LET(rows, run("PRAGMA user_version"));
  const auto version = parse_integer(rows.at(0).at(0)).value_or(0);
  if (version > format_version) {
    return fail(Fault::unsupported, "{} has format {}, from a newer Davit; this one reads up to {}",
                file_.string(), version, format_version);
  }
  TRY(run("PRAGMA journal_mode = WAL"));
  TRY(run("PRAGMA synchronous = FULL"));
  TRY(run("PRAGMA secure_delete = ON"));
  if (version < 1) {
    TRY(
        run("CREATE TABLE IF NOT EXISTS documents (kind TEXT, namespace TEXT, name TEXT, json TEXT "
            "NOT NULL, PRIMARY KEY (kind, namespace, name))"));
    TRY(run("PRAGMA user_version = 1"));
  }
  return {};
}

Result<State::Rows> State::run(std::string_view sql,
                               std::initializer_list<std::string_view> values) {
  sqlite3_stmt* statement = nullptr;
  const OnExit finish([&] { ::sqlite3_finalize(statement); });
  int status = ::sqlite3_prepare_v2(database_.get(), sql.data(), static_cast<int>(sql.size()),
                                    &statement, nullptr);
  for (int index = 0; const std::string_view value : values) {
    ::sqlite3_bind_text64(statement, ++index, value.empty() ? "" : value.data(), value.size(),
                          nullptr, SQLITE_UTF8);
  }
  Rows rows;
  while ((status == SQLITE_OK || status == SQLITE_ROW) &&
         (status = ::sqlite3_step(statement)) == SQLITE_ROW) {
    Strings& row = rows.emplace_back();
    for (int column = 0; column < ::sqlite3_column_count(statement); ++column) {
      const auto* bytes = static_cast<const char*>(::sqlite3_column_blob(statement, column));
      row.emplace_back(bytes, bytes + ::sqlite3_column_bytes(statement, column));
    }
  }
  if (status != SQLITE_DONE) {
    return fail(Fault::unavailable, "{}: {}", file_.string(), ::sqlite3_errmsg(database_.get()));
  }
  return rows;
}

Result<std::map<Key, Json>> State::all(std::string_view kind) {
  TRY_LET(rows, run("SELECT namespace, name, json FROM documents WHERE kind = ?", {kind}));
  std::map<Key, Json> documents;
  for (const Strings& row : rows) documents[{row[0], row[1]}] = parse_json(row[2]).value_or(Json());
  return documents;
}

Result<> State::put(std::string_view kind, const Key& key, const Json& document) {
  TRY(run("INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?)",
          {kind, key.ns, key.name, to_string(document)}));
  return {};
}

Result<> State::erase(std::string_view kind, const Key& key) {
  TRY(run("DELETE FROM documents WHERE kind = ? AND namespace = ? AND name = ?",
          {kind, key.ns, key.name}));
  return {};
}

Result<> State::erase_namespace(std::string_view ns) {
  TRY(run("DELETE FROM documents WHERE namespace = ?", {ns}));
  return {};
}

}  // namespace davit::local
