#include "kube/recorder.hpp"

#include "base/log.hpp"

namespace davit::kube {
namespace {

constexpr std::size_t max_pending = 64;
constexpr std::size_t max_message_bytes = 1000;

}  // namespace

void Recorder::record(const Resource& resource, View object, Type type, std::string_view reason,
                      std::string_view message) {
  if (writes_.running() >= max_pending) return;
  const Key key = key_of(object);
  const std::string now = format_timestamp(WallClock::now());
  JsonObject event{{"metadata", {{"generateName", key.name + "-"}, {"namespace", key.ns}}},
                   {"involvedObject",
                    {{"apiVersion", resource.api_version},
                     {"kind", resource.kind},
                     {"namespace", key.ns},
                     {"name", key.name},
                     {"uid", uid_of(object)}}},
                   {"type", type == Type::warning ? "Warning" : "Normal"},
                   {"reason", reason},
                   {"message", mend_utf8(message.substr(0, max_message_bytes))},
                   {"firstTimestamp", now},
                   {"lastTimestamp", now},
                   {"count", 1}};
  object_at(event, "source")["component"] = field_manager;
  writes_.start(write(std::move(event)));
}

Task<> Recorder::write(Json event) {
  const auto written = co_await api_.create(events.collection(key_of(event).ns), event);
  if (!written) log::warn("cannot record an Event: {}", written.error().message);
}

}  // namespace davit::kube
