#include "queue/jetstream_store.hpp"

#include "base/crypto.hpp"
#include "base/log.hpp"
#include "routes/endpoints/jetstream.hpp"

namespace davit::queue {
namespace {

namespace jetstream = routes::jetstream;

/// The 1 in the names is the version of this layout.
struct Stream {
  std::string_view name;
  std::string_view prefix;

  std::string subject(std::string_view rest) const { return fmt::format("{}.{}", prefix, rest); }
  std::string subject(const Key& function) const {
    return subject(function.ns + "." + function.name);
  }
  /// For text that may hold anything.
  std::string hashed_subject(std::string_view text) const {
    return subject(hmac_sha256_hex(prefix, text));
  }
};
constexpr Stream calls{"DAVIT_1_CALLS", "davit.1.calls"};
constexpr Stream dead{"DAVIT_1_DEAD", "davit.1.dead"};
constexpr Stream cancelled{"DAVIT_1_CANCELLED", "davit.1.cancelled"};
constexpr Stream ticks{"DAVIT_1_TICKS", "davit.1.ticks"};

constexpr Duration memory_of_cancelling = 7 * 24h;
constexpr int most_cancelled = 1'000'000;
// Keeps room for NATS's headers, and for the words that a dead letter adds.
constexpr std::size_t headroom = 2048;

struct Stored {
  std::int64_t sequence = 0;
  std::string body;
  Timestamp time;
};

class JetStreamStore final : public Store {
 public:
  JetStreamStore(routes::NatsClient& client, std::int64_t max_calls, int replicas)
      : client_(client), max_calls_(max_calls), replicas_(replicas) {}

  Task<Result<>> add(const Call& call, std::string once) override {
    std::string record = encode(call);
    co_await client_.settle();
    if (const std::size_t limit = client_.max_payload();
        limit > 0 && record.size() + headroom > limit) {
      co_return fail(Fault::too_large, "the call does not fit in NATS's max_payload of {}",
                     format_bytes(limit));
    }
    auto added = co_await publish(calls.subject(call.function), std::move(record), std::move(once));
    if (failed_with(added, Fault::too_many)) co_return line_is_full(call.function, max_calls_);
    co_return added;
  }

  Task<Result<std::vector<Lease>>> take(Key function, int most) override {
    const jetstream::Consumer consumer{std::string(calls.name), function.ns + "_" + function.name,
                                       calls.subject(function)};
    if (!consumers_.contains(function)) {
      CO_TRY(co_await prepare());
      CO_TRY(co_await jetstream::create(client_, consumer));
      consumers_.insert(function);
    }
    auto messages = co_await jetstream::pull(client_, consumer, most);
    if (!messages) {
      consumers_.erase(function);
      co_return std::unexpected(std::move(messages).error());
    }
    std::vector<Lease> leases;
    Jobs checks;
    for (const routes::NatsMessage& message : *messages) checks.start(admit(message, leases));
    co_await checks.join();
    co_return leases;
  }

  Task<Result<>> renew(const Lease& lease) override {
    CO_TRY(co_await jetstream::renew(client_, lease.receipt));
    co_return co_await check_wanted(lease.call.id, lease.receipt);
  }

  Task<Result<>> postpone(const Lease& lease, Duration wait) override {
    return jetstream::postpone(client_, lease.receipt, wait);
  }

  Task<Result<>> finish(const Lease& lease) override {
    return jetstream::acknowledge(client_, lease.receipt);
  }

  // A stream cannot be searched by id, so the call is dropped when its turn comes.
  Task<Result<>> cancel(std::string id) override {
    return write_time(cancelled.hashed_subject(id), WallClock::now());
  }

  Task<Result<Depths>> depths() override {
    Depths all;
    for (const auto& [stream, figure] : {std::pair(calls, &Depth::calls), {dead, &Depth::dead}}) {
      CO_TRY_LET(info, co_await call("INFO", stream, {{"subjects_filter", stream.subject(">")}}));
      for (const auto& [subject, count] : View(info)["state"]["subjects"].members()) {
        const auto halves = cut(std::string_view(subject).substr(stream.prefix.size() + 1), ".");
        all[{std::string(halves.before), std::string(halves.after)}].*figure =
            View(count).integer();
      }
    }
    co_return all;
  }

  Task<Result<std::optional<Timestamp>>> oldest(Key function) override {
    CO_TRY_LET(first, co_await get(calls, {{"seq", 1}, {"next_by_subj", calls.subject(function)}}));
    co_return first ? accepted_at(first->body) : std::nullopt;
  }

  Task<Result<std::int64_t>> purge(Key function) override {
    CO_TRY_LET(reply, co_await call("PURGE", calls, {{"filter", calls.subject(function)}}));
    co_return View(reply)["purged"].integer();
  }

  Task<Result<>> add_dead(const Call& letter) override {
    return publish(dead.subject(letter.function), encode(letter));
  }

  Task<Result<std::optional<DeadLetter>>> next_dead(Key function, std::int64_t after) override {
    CO_TRY_LET(next,
               co_await get(dead, {{"seq", after + 1}, {"next_by_subj", dead.subject(function)}}));
    if (!next) co_return std::nullopt;
    co_return read_dead_letter(next->sequence, next->body);
  }

  Task<Result<>> remove_dead(std::int64_t number) override {
    CO_TRY(co_await call("MSG.DELETE", dead, {{"seq", number}, {"no_erase", true}}));
    co_return {};
  }

  Task<Result<std::optional<Timestamp>>> last_tick(std::string schedule) override {
    CO_TRY_LET(last, co_await get(ticks, {{"last_by_subj", ticks.hashed_subject(schedule)}}));
    if (!last) co_return std::nullopt;
    co_return Timestamp(1ns * parse_integer(last->body).value_or(0));
  }

  Task<Result<>> set_last_tick(std::string schedule, Timestamp tick) override {
    return write_time(ticks.hashed_subject(schedule), tick);
  }

 private:
  /// What is neither added to `leases` nor acknowledged comes again.
  Task<> admit(const routes::NatsMessage& message, std::vector<Lease>& leases) {
    auto found = decode(message.body);
    if (!found) {  // During an upgrade, another gateway may be able to read it.
      log::warn("{}: {}", message.subject, found.error().message);
    } else if (const auto wanted = co_await check_wanted(found->id, message.reply)) {
      leases.push_back(
          {std::move(*found), jetstream::Delivery::of(message.reply).count, message.reply});
    } else if (wanted.error().fault == Fault::gone) {
      std::ignore = co_await jetstream::acknowledge(client_, message.reply);
    }
  }

  Task<Result<>> check_wanted(const std::string& id, const std::string& receipt) {
    CO_TRY_LET(last, co_await get(cancelled, {{"last_by_subj", cancelled.hashed_subject(id)}}));
    // A caller may use the id again. Both times are NATS's, as gateways' clocks may differ.
    if (last && last->time >= Timestamp(1ns * jetstream::Delivery::of(receipt).stored_at)) {
      co_return fail(Fault::gone, "the call was cancelled");
    }
    co_return {};
  }

  Task<Result<>> make_stream(Stream stream, JsonObject settings) {
    settings.insert({{"name", stream.name}, {"storage", "file"}, {"num_replicas", replicas_}});
    settings["subjects"] = to_json(Strings{stream.subject(">")});
    auto made =
        co_await jetstream::call(client_, fmt::format("STREAM.CREATE.{}", stream.name), settings);
    if (!failed_with(made, Fault::conflict)) {
      CO_TRY(made);
    } else if (made = co_await jetstream::call(
                   client_, fmt::format("STREAM.UPDATE.{}", stream.name), settings);
               !made) {
      log::warn("the stream {} keeps its settings: {}", stream.name, made.error().message);
    }
    co_return {};
  }

  Task<Result<>> prepare() {
    if (prepared_) co_return {};
    CO_TRY(co_await make_stream(calls, {{"retention", "workqueue"},
                                        {"max_msgs_per_subject", max_calls_},
                                        {"discard", "new"},
                                        {"discard_new_per_subject", true},
                                        {"duplicate_window", memory_of_once.count()}}));
    CO_TRY(co_await make_stream(dead, {}));
    CO_TRY(co_await make_stream(cancelled, {{"max_msgs_per_subject", 1},
                                            {"max_msgs", most_cancelled},
                                            {"max_age", memory_of_cancelling.count()}}));
    CO_TRY(co_await make_stream(ticks, {{"max_msgs_per_subject", 1}}));
    prepared_ = true;
    co_return {};
  }

  Task<Result<>> publish(std::string subject, std::string body, std::string once = {}) {
    auto done = co_await prepare();
    if (done) {
      done = co_await jetstream::publish(client_, std::move(subject), std::move(body),
                                         std::move(once));
    }
    if (failed_with(done, Fault::unsupported)) {
      prepared_ = false;  // NATS may have come back without its data.
      done.error().fault = Fault::unavailable;
    }
    co_return done;
  }

  Task<Result<Json>> call(std::string_view verb, Stream stream, JsonObject body) {
    CO_TRY(co_await prepare());
    auto reply = co_await jetstream::call(client_, fmt::format("STREAM.{}.{}", verb, stream.name),
                                          std::move(body));
    if (!reply && reply.error().message.contains("stream not found")) {
      prepared_ = false;
      reply.error().fault = Fault::unavailable;
    }
    co_return reply;
  }

  Task<Result<std::optional<Stored>>> get(Stream stream, JsonObject query) {
    const auto reply = co_await call("MSG.GET", stream, std::move(query));
    if (failed_with(reply, Fault::not_found)) co_return std::nullopt;
    if (!reply) co_return std::unexpected(reply.error());
    const View message = View(*reply)["message"];
    co_return Stored{message["seq"].integer(), from_base64(message["data"].text()).value_or(""),
                     parse_timestamp(message["time"].text()).value_or(Timestamp())};
  }

  Task<Result<>> write_time(std::string subject, Timestamp time) {
    return publish(std::move(subject), std::to_string(time.time_since_epoch() / 1ns));
  }

  routes::NatsClient& client_;
  std::int64_t max_calls_;
  int replicas_;
  bool prepared_ = false;
  std::set<Key> consumers_;  // Those that are known to exist.
};

}  // namespace

std::unique_ptr<Store> make_jetstream_store(routes::NatsClient& client, std::int64_t max_calls,
                                            int replicas) {
  return std::make_unique<JetStreamStore>(client, max_calls, replicas);
}

}  // namespace davit::queue
