#include "queue/queue.hpp"

#include "api/routes.hpp"
#include "base/crypto.hpp"

namespace davit::api {
namespace {

constexpr std::int64_t default_letters_shown = 100;
constexpr std::int64_t most_letters_shown = 1000;

Task<Result<queue::Depths>> read_depths(const Request& request) {
  if (request.backend.queue == nullptr) co_return fail(Fault::unsupported, "{}", queue::no_queue);
  co_return co_await request.backend.queue->store().depths();
}

JsonObject describe(const queue::Call& call, bool with_body) {
  JsonObject letter{{"id", mend_utf8(call.id)},
                    {"accepted", format_timestamp(call.accepted)},
                    {"path", mend_utf8(call.target)},
                    {"bytes", call.body.size()},
                    {"failure", mend_utf8(call.failure)}};
  if (with_body) letter["rawBody"] = to_base64(call.body);
  return letter;
}

http::Response count_reply(std::int64_t count) { return json_reply(JsonObject{{"count", count}}); }

Task<Result<>> requeue(queue::Queue& queue, queue::Call call) {
  if (call.headers.find(queue::lost_body_header))
    co_return fail(Fault::too_large, "its body is lost");
  call.failure.clear();
  call.accepted = WallClock::now();
  co_return co_await queue.submit(call);
}

enum class Fate : std::uint8_t { retry, drop };

/// Takes the dead letters that the request names off the list.
Reply clear_dead(Request& request, Fate fate) {
  const std::string id = request.field("id").text();
  CO_TRY_LET(function, co_await function_key(request, request.field("functionName").text()));
  CO_TRY_LET(depths, co_await read_depths(request));
  queue::Queue& queue = *request.backend.queue;
  std::int64_t cleared = 0;
  std::int64_t too_large = 0;
  // No more than there are now, as one that is retried may be back before this ends.
  for (std::int64_t left = depths[function].dead, last = 0; left > 0; --left) {
    CO_TRY_LET(letter, co_await queue.store().next_dead(function, last));
    if (!letter) break;
    last = letter->number;
    queue::Call& call = letter->call;
    const bool readable = call.function == function;
    if ((!id.empty() && call.id != id) || (fate == Fate::retry && !readable)) continue;
    if (fate == Fate::retry) {
      const auto queued = co_await requeue(queue, std::move(call));
      if (failed_with(queued, Fault::too_large)) {
        ++too_large;
        continue;
      }
      CO_TRY(queued);
    }
    CO_TRY(co_await queue.store().remove_dead(last));
    ++cleared;
  }
  if (too_large > 0) {
    co_return fail(Fault::too_large, "requeued {}, and left {} with a body too large for the store",
                   cleared, too_large);
  }
  if (cleared == 0 && !id.empty()) {
    co_return fail(Fault::not_found, "{} has no dead letter {}", to_string(function), quote(id));
  }
  co_return count_reply(cleared);
}

}  // namespace

Reply list_queues(Request& request) {
  CO_TRY_LET(ns, co_await request.admitted_namespace());
  CO_TRY_LET(depths, co_await read_depths(request));
  JsonArray rows;
  for (const auto& [function, depth] : depths) {
    if (function.ns != ns) continue;
    CO_TRY_LET(oldest, co_await request.backend.queue->store().oldest(function));
    const Catalog::Entry live = request.runtime().catalog().find(function);
    const Timestamp now = WallClock::now();
    rows.emplace_back(JsonObject{{"name", function.name},
                                 {"namespace", function.ns},
                                 {"queue", live ? live->traffic.events.queue : ""},
                                 {"depth", depth.calls},
                                 {"oldestSeconds", to_seconds(now - oldest.value_or(now))},
                                 {"dead", depth.dead}});
  }
  co_return json_reply(rows);
}

Reply list_dead_letters(Request& request) {
  CO_TRY_LET(function, co_await function_key(request, std::string(lookup(request.query, "name"))));
  CO_TRY(co_await read_depths(request));
  const std::string_view id = lookup(request.query, "id");
  const std::string_view asked = lookup(request.query, "limit");
  const auto limit = asked.empty() ? default_letters_shown : parse_integer(asked).value_or(0);
  if (limit < 1 || limit > most_letters_shown) {
    co_return fail(Fault::invalid, "limit: give a number from 1 to {}", most_letters_shown);
  }
  JsonArray letters;
  for (std::int64_t last = 0; std::cmp_less(letters.size(), limit);) {
    CO_TRY_LET(letter, co_await request.backend.queue->store().next_dead(function, last));
    if (!letter) break;
    last = letter->number;
    if (id.empty() || letter->call.id == id)
      letters.emplace_back(describe(letter->call, !id.empty()));
  }
  co_return json_reply(letters);
}

Reply retry_dead_letters(Request& request) { return clear_dead(request, Fate::retry); }

Reply purge_queue(Request& request) {
  if (!request.field("waiting").flag().value_or(false)) {
    co_return co_await clear_dead(request, Fate::drop);
  }
  if (request.field("id").present()) {
    co_return fail(Fault::invalid, "id: to drop one waiting call, DELETE /async-function/ID");
  }
  CO_TRY_LET(function, co_await function_key(request, request.field("functionName").text()));
  CO_TRY(co_await read_depths(request));
  CO_TRY_LET(count, co_await request.backend.queue->store().purge(function));
  co_return count_reply(count);
}

}  // namespace davit::api
