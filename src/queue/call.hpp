#pragma once

#include "base/names.hpp"
#include "net/http/message.hpp"

namespace davit::queue {

/// A POST to a function, kept until it can be made.
struct Call {
  std::string id;
  Key function;
  Timestamp accepted;
  std::string target;    // What follows the function's name: a path and a query.
  std::string callback;  // A URL, or empty.
  http::Headers headers;
  std::string body;
  std::string failure;  // Why it is a dead letter.
};

/// Marks a dead letter whose body was too large to keep, and which so cannot be retried.
constexpr std::string_view lost_body_header = "X-Davit-Body-Lost";

/// A version 7 UUID. It cannot be guessed, which guards cancelling, and it sorts by time, which
/// keeps an index of ids cheap to write.
std::string new_call_id(Timestamp now);

/// The record that both stores keep.
std::string encode(const Call& call);
Result<Call> decode(std::string_view record);

}  // namespace davit::queue
