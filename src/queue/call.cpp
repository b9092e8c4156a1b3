#include "queue/call.hpp"

#include "base/crypto.hpp"
#include "base/text.hpp"

namespace davit::queue {
namespace {

// After this line come the fields, each as `length:bytes,`, since few of them need be UTF-8.
constexpr std::string_view format_line = "davit-call 1\n";
constexpr std::size_t field_count = 9;

std::optional<std::string_view> take_field(std::string_view& rest) {
  const auto halves = cut(rest, ":");
  const auto size = parse_integer(halves.before).value_or(-1);
  if (size < 0 || std::cmp_greater_equal(size, halves.after.size()) || halves.after[size] != ',') {
    return std::nullopt;
  }
  rest = halves.after.substr(size + 1);
  return halves.after.substr(0, size);
}

http::Headers read_headers(std::string_view lines) {
  http::Headers headers;
  while (!lines.empty()) {
    const auto line = cut(lines, "\r\n");
    const auto header = cut(line.before, ": ");
    headers.add(header.before, header.after);
    lines = line.after;
  }
  return headers;
}

}  // namespace

std::string new_call_id(Timestamp now) {
  const std::int64_t millis = now.time_since_epoch() / 1ms;
  const std::string random = random_hex(9);
  return fmt::format("{:08x}-{:04x}-7{}-a{}-{}", millis >> 16, millis & 0xffff, random.substr(0, 3),
                     random.substr(3, 3), random.substr(6));
}

std::string encode(const Call& call) {
  const std::string accepted = std::to_string(call.accepted.time_since_epoch() / 1ns);
  const std::array<std::string_view, field_count> fields = {
      call.id,       call.function.ns,     call.function.name, accepted,    call.target,
      call.callback, call.headers.lines(), call.body,          call.failure};
  std::string record(format_line);
  for (const std::string_view field : fields) {
    record.append(std::to_string(field.size())).append(":").append(field).append(",");
  }
  return record;
}

Result<Call> decode(std::string_view record) {
  if (!record.starts_with(format_line)) {
    return fail(Fault::unsupported, "a stored call begins {}, which this Davit cannot read",
                quote(cut(record, "\n").before));
  }
  record.remove_prefix(format_line.size());
  std::array<std::string, field_count> fields;
  for (std::string& field : fields) {
    const auto taken = take_field(record);
    if (!taken) return fail(Fault::invalid, "a stored call is damaged");
    field = *taken;
  }
  auto& [id, ns, name, accepted, target, callback, headers, body, failure] = fields;
  return Call{.id = std::move(id),
              .function = {std::move(ns), std::move(name)},
              .accepted = Timestamp(1ns * parse_integer(accepted).value_or(0)),
              .target = std::move(target),
              .callback = std::move(callback),
              .headers = read_headers(headers),
              .body = std::move(body),
              .failure = std::move(failure)};
}

}  // namespace davit::queue
