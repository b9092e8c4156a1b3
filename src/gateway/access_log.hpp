#pragma once

#include "base/files.hpp"
#include "base/unique_fd.hpp"
#include "net/http/exchange.hpp"

namespace davit::gateway {

/// A line of JSON for each call that has ended. Any thread may write to it.
class AccessLog {
 public:
  struct Entry {
    std::string_view call_id;
    std::string_view function;
    std::string_view replica;  // The last that was tried.
    Duration elapsed{};
  };

  /// "-" is standard output.
  static Result<std::shared_ptr<const AccessLog>> open(const Path& file);
  explicit AccessLog(UniqueFd file) : file_(std::move(file)) {}

  void write(const http::Exchange& exchange, const Entry& entry) const;

 private:
  UniqueFd file_;
  mutable std::atomic<bool> failing_ = false;
};

}  // namespace davit::gateway
