#include "queue/sqlite_store.hpp"

#include "queue/database.hpp"

namespace davit::queue {
namespace {

constexpr std::int64_t format_version = 1;

// Times are in nanoseconds. A call that is held has no `due`. Triggers keep the depths, as counting
// a million rows would stall every caller.
constexpr const char* format_1 = R"(
  BEGIN;
  CREATE TABLE calls (number INTEGER PRIMARY KEY AUTOINCREMENT, function BLOB NOT NULL,
    id BLOB NOT NULL, due INTEGER, attempts INTEGER NOT NULL DEFAULT 0, record BLOB NOT NULL);
  CREATE INDEX calls_by_due ON calls (function, due);
  CREATE INDEX calls_by_id ON calls (id);
  CREATE TABLE dead (number INTEGER PRIMARY KEY AUTOINCREMENT, function BLOB NOT NULL,
    record BLOB NOT NULL);
  CREATE INDEX dead_by_function ON dead (function);
  CREATE TABLE depths (function BLOB PRIMARY KEY, calls INTEGER, dead INTEGER) WITHOUT ROWID;
  CREATE TABLE seen (once BLOB PRIMARY KEY, at INTEGER) WITHOUT ROWID;
  CREATE INDEX seen_by_time ON seen (at);
  CREATE TABLE ticks (schedule BLOB PRIMARY KEY, at INTEGER) WITHOUT ROWID;
  CREATE TRIGGER call_added AFTER INSERT ON calls BEGIN
    INSERT INTO depths VALUES (new.function, 1, 0) ON CONFLICT DO UPDATE SET calls = calls + 1; END;
  CREATE TRIGGER call_removed AFTER DELETE ON calls BEGIN
    UPDATE depths SET calls = calls - 1 WHERE function = old.function; END;
  CREATE TRIGGER dead_added AFTER INSERT ON dead BEGIN
    INSERT INTO depths VALUES (new.function, 0, 1) ON CONFLICT DO UPDATE SET dead = dead + 1; END;
  CREATE TRIGGER dead_removed AFTER DELETE ON dead BEGIN
    UPDATE depths SET dead = dead - 1 WHERE function = old.function; END;
  PRAGMA user_version = 1;
  COMMIT;
)";

std::int64_t nanos(Timestamp time) { return time.time_since_epoch() / 1ns; }
std::int64_t number_in(std::string_view cell) { return parse_integer(cell).value_or(0); }

Result<> change(Sql& sql, const char* statement, std::initializer_list<Sql::Value> values) {
  TRY(sql.run(statement, values));
  return {};
}

Result<> prepare(Sql& sql) {
  if (sql.format() < 1) TRY(sql.run_script(format_1));
  // Finds a function's oldest call. A file reads the same with it or without.
  TRY(sql.run_script("CREATE INDEX IF NOT EXISTS calls_by_function ON calls (function)"));
  return sql.run_script(
      "UPDATE calls SET due = 0 WHERE function IN (SELECT function FROM depths) AND due IS NULL");
}

Result<std::vector<Lease>> take_due(Sql& sql, const std::string& function, int most) {
  TRY_LET(rows, sql.run("SELECT number, attempts, record FROM calls "
                        "WHERE function = ? AND due <= ? ORDER BY due LIMIT ?",
                        {function, nanos(WallClock::now()), most}));
  std::vector<Lease> leases;
  for (const Strings& row : rows) {
    const std::int64_t number = number_in(row[0]);
    if (auto call = decode(row[2])) {
      TRY(sql.run("UPDATE calls SET due = NULL, attempts = attempts + 1 WHERE number = ?",
                  {number}));
      leases.push_back({std::move(*call), static_cast<int>(number_in(row[1])) + 1, row[0]});
    } else {
      TRY(sql.run("INSERT INTO dead (function, record) VALUES (?, ?)", {function, row[2]}));
      TRY(sql.run("DELETE FROM calls WHERE number = ?", {number}));
    }
  }
  return leases;
}

class SqliteStore final : public Store {
 public:
  SqliteStore(Sql sql, std::int64_t max_calls) : database_(std::move(sql)), max_calls_(max_calls) {}

  Task<Result<>> add(const Call& call, std::string once) override {
    return database_.commit([key = call.function, id = call.id, record = encode(call), once,
                             limit = max_calls_](Sql& sql) -> Result<> {
      const std::string function = to_string(key);
      const Timestamp now = WallClock::now();
      TRY_LET(depth, sql.run("SELECT calls FROM depths WHERE function = ?", {function}));
      if (!depth.empty() && number_in(depth[0][0]) >= limit) return line_is_full(key, limit);
      if (!once.empty()) {
        TRY(sql.run("DELETE FROM seen WHERE at < ?", {nanos(now - memory_of_once)}));
        TRY(sql.run("INSERT OR IGNORE INTO seen VALUES (?, ?)", {once, nanos(now)}));
        if (sql.changes() == 0) return {};
      }
      return change(sql, "INSERT INTO calls (function, id, due, record) VALUES (?, ?, ?, ?)",
                    {function, id, nanos(now), record});
    });
  }

  Task<Result<std::vector<Lease>>> take(Key function, int most) override {
    return database_.commit(
        [name = to_string(function), most](Sql& sql) { return take_due(sql, name, most); });
  }

  Task<Result<>> renew(const Lease& lease) override {
    CO_TRY_LET(rows,
               co_await run("SELECT 1 FROM calls WHERE number = ?", number_in(lease.receipt)));
    if (rows.empty()) co_return fail(Fault::gone, "the call was cancelled");
    co_return {};
  }

  Task<Result<>> postpone(const Lease& lease, Duration wait) override {
    return write("UPDATE calls SET due = ? WHERE number = ?", nanos(WallClock::now() + wait),
                 number_in(lease.receipt));
  }

  Task<Result<>> finish(const Lease& lease) override {
    return write("DELETE FROM calls WHERE number = ?", number_in(lease.receipt));
  }

  Task<Result<>> cancel(std::string id) override {
    return write("DELETE FROM calls WHERE id = ?", std::move(id));
  }

  Task<Result<Depths>> depths() override {
    CO_TRY_LET(rows,
               co_await run("SELECT function, calls, dead FROM depths WHERE calls + dead > 0"));
    Depths all;
    for (const Strings& row : rows) {
      const auto halves = cut(row[0], ".");
      all[{std::string(halves.after), std::string(halves.before)}] = {number_in(row[1]),
                                                                      number_in(row[2])};
    }
    co_return all;
  }

  Task<Result<std::optional<Timestamp>>> oldest(Key function) override {
    CO_TRY_LET(rows, co_await run("SELECT record FROM calls WHERE number = "
                                  "(SELECT min(number) FROM calls WHERE function = ?)",
                                  to_string(function)));
    if (rows.empty()) co_return std::nullopt;
    co_return accepted_at(rows[0][0]);
  }

  Task<Result<std::int64_t>> purge(Key function) override {
    return database_.commit([name = to_string(function)](Sql& sql) -> Result<std::int64_t> {
      TRY(sql.run("DELETE FROM calls WHERE function = ? AND due IS NOT NULL", {name}));
      return sql.changes();
    });
  }

  Task<Result<>> add_dead(const Call& call) override {
    return write("INSERT INTO dead (function, record) VALUES (?, ?)", to_string(call.function),
                 encode(call));
  }

  Task<Result<std::optional<DeadLetter>>> next_dead(Key function, std::int64_t after) override {
    CO_TRY_LET(rows, co_await run("SELECT number, record FROM dead "
                                  "WHERE function = ? AND number > ? ORDER BY number LIMIT 1",
                                  to_string(function), after));
    if (rows.empty()) co_return std::nullopt;
    co_return read_dead_letter(number_in(rows[0][0]), rows[0][1]);
  }

  Task<Result<>> remove_dead(std::int64_t number) override {
    return write("DELETE FROM dead WHERE number = ?", number);
  }

  Task<Result<std::optional<Timestamp>>> last_tick(std::string schedule) override {
    CO_TRY_LET(rows, co_await run("SELECT at FROM ticks WHERE schedule = ?", std::move(schedule)));
    if (rows.empty()) co_return std::nullopt;
    co_return Timestamp(1ns * number_in(rows[0][0]));
  }

  Task<Result<>> set_last_tick(std::string schedule, Timestamp tick) override {
    return write("INSERT OR REPLACE INTO ticks VALUES (?, ?)", std::move(schedule), nanos(tick));
  }

 private:
  template <class... Values>
  Task<Result<Sql::Rows>> run(const char* statement, Values... values) {
    return database_.commit([statement, ... kept = std::move(values)](Sql& sql) {
      return sql.run(statement, {Sql::Value(kept)...});
    });
  }

  template <class... Values>
  Task<Result<>> write(const char* statement, Values... values) {
    CO_TRY(co_await run(statement, std::move(values)...));
    co_return {};
  }

  Database database_;
  std::int64_t max_calls_;
};

}  // namespace

Result<std::unique_ptr<Store>> open_sqlite_store(const Path& file, std::int64_t max_calls) {
  auto sql = Sql::open(file, format_version);
  const Result<> ready = sql ? prepare(*sql) : std::unexpected(sql.error());
  if (!ready) return fail_while(file.string(), ready.error());
  return std::make_unique<SqliteStore>(std::move(*sql), max_calls);
}

}  // namespace davit::queue
