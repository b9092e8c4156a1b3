#include "net/http/message.hpp"

#include <algorithm>
#include <array>
#include <boost/beast/http/status.hpp>

#include "base/text.hpp"

namespace davit::http {
namespace {

struct FaultStatus {
  Fault fault;
  int status;
};

// The first row that matches is used, in either direction.
constexpr std::array<FaultStatus, 14> fault_statuses = {{
    {Fault::invalid, 400},
    {Fault::invalid, 422},
    {Fault::unauthorized, 401},
    {Fault::forbidden, 403},
    {Fault::not_found, 404},
    {Fault::conflict, 409},
    {Fault::gone, 410},
    {Fault::too_large, 413},
    {Fault::too_many, 429},
    {Fault::internal, 500},
    {Fault::unsupported, 501},
    {Fault::unavailable, 503},
    {Fault::closed, 503},
    {Fault::timeout, 504},
}};

}  // namespace

Headers::Headers(std::initializer_list<Header> headers) {
  for (const auto& [name, value] : headers) add(name, value);
}

void Headers::add(std::string_view name, std::string_view value) {
  add_verbatim(name, one_line(value));
}

void Headers::add_verbatim(std::string_view name, std::string_view value) {
  fields_.push_back({static_cast<std::uint32_t>(lines_.size()),
                     static_cast<std::uint32_t>(name.size()),
                     static_cast<std::uint32_t>(value.size())});
  append_header(lines_, name, value);
}

void Headers::clear() {
  lines_.clear();
  fields_.clear();
}

std::optional<std::string_view> Headers::find(std::string_view name) const {
  for (const Header header : *this) {
    if (equals_ignoring_case(header.name, name)) return header.value;
  }
  return std::nullopt;
}

bool Headers::lists(std::string_view name, std::string_view token) const {
  for (const Header header : *this) {
    if (!equals_ignoring_case(header.name, name)) continue;
    for (Halves list{.after = header.value}; !list.after.empty();) {
      list = cut(list.after, ",");
      if (equals_ignoring_case(trim(list.before), token)) return true;
    }
  }
  return false;
}

std::string_view Head::path() const { return cut(target, "?").before; }
std::string_view Head::query() const { return cut(target, "?").after; }

bool Head::wants_websocket() const {
  return has_connection_header && headers.lists("Connection", "upgrade") &&
         headers.lists("Upgrade", "websocket");
}

Response text_response(int status, std::string_view text) {
  return {status,
          {{"Content-Type", "text/plain; charset=utf-8"}, {"X-Content-Type-Options", "nosniff"}},
          fmt::format("{}\n", text)};
}

Response json_response(std::string body, int status) {
  return {status, {{"Content-Type", "application/json"}}, std::move(body)};
}

Response error_response(const Error& error) {
  return text_response(status_of(error.fault), error.message);
}

int status_of(Fault fault) {
  return std::ranges::find(fault_statuses, fault, &FaultStatus::fault)->status;
}

Fault fault_of(int status) {
  const auto* found = std::ranges::find(fault_statuses, status, &FaultStatus::status);
  return found != fault_statuses.end() ? found->fault : Fault::unavailable;
}

std::string_view reason_phrase(int status) {
  namespace beast = boost::beast::http;
  const auto known = beast::int_to_status(status);
  return known == beast::status::unknown ? "Status"
                                         : std::string_view(beast::obsolete_reason(known));
}

bool is_end_to_end(const Head& head, std::string_view name) {
  using namespace std::string_view_literals;
  static constexpr std::array one_hop = {"connection"sv,
                                         "content-length"sv,
                                         "transfer-encoding"sv,
                                         "keep-alive"sv,
                                         "te"sv,
                                         "trailer"sv,
                                         "upgrade"sv,
                                         "expect"sv,
                                         "proxy-connection"sv,
                                         "proxy-authorization"sv,
                                         "proxy-authenticate"sv};
  const auto is_name = [&](std::string_view known) { return equals_ignoring_case(known, name); };
  return std::ranges::none_of(one_hop, is_name) &&
         !(head.has_connection_header && head.headers.lists("Connection", name));
}

void append_header(std::string& out, std::string_view name, std::string_view value) {
  const std::size_t start = out.size();
  const std::size_t size = start + name.size() + value.size() + 4;
  out.resize_and_overwrite(size, [&](char* text, std::size_t) {
    char* at = std::ranges::copy(name, text + start).out;
    *at++ = ':';
    *at++ = ' ';
    at = std::ranges::copy(value, at).out;
    *at++ = '\r';
    *at = '\n';
    return size;
  });
}

void append_duration_header(std::string& out, Duration elapsed) {
  const fmt::format_int seconds(elapsed / 1s);
  const fmt::format_int padded((elapsed % 1s + 1s) / 1us);  // The leading 1 keeps the zeros.
  out.append("X-Duration-Seconds: ").append(seconds.data(), seconds.size()).append(".");
  out.append(padded.data() + 1, 6).append("\r\n");
}

}  // namespace davit::http
