#pragma once

#include "net/http/message.hpp"
#include "workload/events.hpp"

namespace davit::queue {

struct Verdict {
  enum class Kind : std::uint8_t { done, again, dead };
  Kind kind = Kind::done;
  Duration wait{};  // Before the next attempt.
};

/// True if the gateway turned the call away, as the function was busy with others.
bool found_no_place(const http::Response& reply);

/// What follows a reply to `attempt`, which counts from 1. `chance` is from 0 to 1.
Verdict judge(const Retry& retry, int attempt, const http::Response& reply, Timestamp now,
              double chance);

}  // namespace davit::queue
