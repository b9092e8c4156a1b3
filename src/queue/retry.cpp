#include "queue/retry.hpp"

#include <cctz/time_zone.h>

#include "net/http/relay.hpp"

namespace davit::queue {
namespace {

constexpr std::chrono::seconds longest_retry_after = 24h;

std::optional<Duration> retry_after(const http::Response& reply, Timestamp now) {
  if (reply.status != 429 && reply.status != 503) return std::nullopt;
  const std::string text(reply.headers["Retry-After"]);
  std::chrono::seconds wait{};
  if (const auto seconds = parse_integer(text)) {
    wait = std::chrono::seconds(*seconds);
  } else if (cctz::time_point<cctz::seconds> date;
             cctz::parse("%a, %d %b %Y %H:%M:%S GMT", text, cctz::utc_time_zone(), &date)) {
    wait = date - std::chrono::floor<std::chrono::seconds>(now);
  } else {
    return std::nullopt;
  }
  return std::clamp(wait, 0s, longest_retry_after);
}

Duration backoff(const Retry& retry, int attempt, double chance) {
  Duration wait = retry.min_wait;
  for (int n = 1; n < attempt && wait > 0s && wait < retry.max_wait; ++n) wait *= 2;
  wait = std::min(wait, retry.max_wait);
  if (retry.jitter == Retry::Jitter::none) return wait;
  const double share = retry.jitter == Retry::Jitter::full ? chance : (1 + chance) / 2;
  return std::chrono::duration_cast<Duration>(wait * share);
}

}  // namespace

bool found_no_place(const http::Response& reply) {
  return reply.status == 429 && reply.headers.find(http::unsent_header);
}

Verdict judge(const Retry& retry, int attempt, const http::Response& reply, Timestamp now,
              double chance) {
  const bool listed = std::ranges::count(retry.codes, reply.status) > 0;
  if (reply.status < 400 && !listed) return {Verdict::Kind::done};
  const bool worth_retrying = listed || reply.headers.find(http::internal_error_header);
  if (!worth_retrying || attempt >= retry.attempts) return {Verdict::Kind::dead};
  const auto asked = retry_after(reply, now);
  return {Verdict::Kind::again,
          asked ? std::max(*asked, retry.min_wait) : backoff(retry, attempt, chance)};
}

}  // namespace davit::queue
