#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/time.hpp"

namespace davit::http {

struct Header {
  std::string_view name;
  std::string_view value;
};

/// Header fields in order. They share one buffer, which is reused from message to message.
class Headers {
 public:
  class Iterator {
   public:
    Iterator(const Headers& headers, std::size_t index) : headers_(&headers), index_(index) {}
    Header operator*() const { return headers_->at(index_); }
    void operator++() { ++index_; }
    bool operator==(const Iterator&) const = default;

   private:
    const Headers* headers_;
    std::size_t index_;
  };

  Headers() = default;
  Headers(std::initializer_list<Header> headers);

  /// Line breaks in `value` become spaces, so that no text can add a header.
  void add(std::string_view name, std::string_view value);
  /// For text that the parser has checked.
  void add_verbatim(std::string_view name, std::string_view value);
  void clear();

  std::optional<std::string_view> find(std::string_view name) const;
  /// The first value, or empty text.
  std::string_view operator[](std::string_view name) const { return find(name).value_or(""); }
  /// True if a comma-separated header lists `token`.
  bool lists(std::string_view name, std::string_view token) const;

  std::size_t size() const { return fields_.size(); }
  Iterator begin() const { return {*this, 0}; }
  Iterator end() const { return {*this, fields_.size()}; }
  /// The fields as they are sent.
  std::string_view lines() const { return lines_; }

 private:
  struct Span {
    std::uint32_t start;
    std::uint32_t name_size;
    std::uint32_t value_size;
  };
  Header at(std::size_t index) const {
    const Span& span = fields_[index];
    const char* name = lines_.data() + span.start;
    return {{name, span.name_size}, {name + span.name_size + 2, span.value_size}};
  }

  std::string lines_;
  std::vector<Span> fields_;
};

/// The start line and headers of a request or a reply.
struct Head {
  std::string method;
  std::string target;
  int status = 0;
  bool http_1_0 = false;
  Headers headers;
  std::optional<std::uint64_t> content_length;
  bool chunked = false;
  bool keep_alive = false;
  bool has_connection_header = false;

  /// Still percent-encoded, as is the query.
  std::string_view path() const;
  std::string_view query() const;
  bool wants_websocket() const;
};

/// A reply that is whole in memory.
struct Response {
  int status = 200;
  Headers headers;
  std::string body;

  bool ok() const { return status >= 200 && status < 300; }
};

Response text_response(int status, std::string_view text);
Response json_response(std::string body, int status = 200);
Response error_response(const Error& error);

int status_of(Fault fault);
Fault fault_of(int status);
std::string_view reason_phrase(int status);

/// False for headers about one hop or about framing, which a proxy must not pass on.
bool is_end_to_end(const Head& head, std::string_view name);

void append_header(std::string& out, std::string_view name, std::string_view value);
/// Appends X-Duration-Seconds, with six decimals.
void append_duration_header(std::string& out, Duration elapsed);

}  // namespace davit::http
