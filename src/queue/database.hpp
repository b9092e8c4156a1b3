#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <variant>

#include "base/files.hpp"
#include "base/text.hpp"
#include "net/sync.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace davit::queue {

/// A connection to SQLite that keeps its statements prepared. Failures are `unavailable`.
class Sql {
 public:
  using Value = std::variant<std::int64_t, std::string_view>;  // Text is bound as a blob.
  using Rows = std::vector<Strings>;

  /// The file is made readable by its owner alone.
  static Result<Sql> open(const Path& file);

  /// `statement` must be a literal.
  Result<Rows> run(const char* statement, std::initializer_list<Value> values = {});
  Result<> run_script(const char* statements);
  std::int64_t changes() const;

 private:
  std::unexpected<Error> failure() const;

  std::shared_ptr<sqlite3> connection_;
  std::map<const char*, std::shared_ptr<sqlite3_stmt>> prepared_;
};

/// Runs work on a thread of its own. All that arrives during one commit shares the next, so that
/// many callers wait for the disk once.
class Database {
 public:
  explicit Database(Sql sql);

  /// Ends once the work is committed. The work may run twice, and after the wait is cancelled, so
  /// it must own what it uses.
  template <class Work>
  Task<std::invoke_result_t<Work, Sql&>> commit(Work work) {
    const auto result = std::make_shared<std::invoke_result_t<Work, Sql&>>();
    CO_TRY(co_await submit([result, run = std::move(work)](Sql& sql) -> Result<> {
      *result = run(sql);
      if (failed_with(*result, Fault::unavailable)) return std::unexpected(result->error());
      return {};
    }));
    co_return std::move(*result);
  }

 private:
  using Step = std::move_only_function<Result<>(Sql&)>;
  struct Order {
    Step step;
    Result<> outcome;
    Condition settled;
  };
  using Orders = std::vector<std::shared_ptr<Order>>;

  Task<Result<>> submit(Step step);
  void serve(const std::stop_token& stop);
  Result<> transact(std::span<const std::shared_ptr<Order>> orders);

  Loop& loop_ = Loop::current();
  Sql sql_;
  std::mutex mutex_;
  std::condition_variable_any arrived_;
  Orders waiting_;
  std::jthread thread_;
};

}  // namespace davit::queue
