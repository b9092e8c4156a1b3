#include <boost/beast/http/basic_parser.hpp>
#include <limits>
#include <variant>

#include "base/text.hpp"
#include "net/http/codec.hpp"

namespace davit::http {
namespace {

namespace beast = boost::beast;
using beast::error_code;

// Passing headers on takes time that grows with the square of their number.
constexpr std::size_t max_headers = 500;

/// Beast's parser, writing into a Head and leaving the body where it lies.
template <bool IsRequest>
class BeastParser final : public beast::http::basic_parser<IsRequest> {
 public:
  explicit BeastParser(Head& head) : head_(head) {
    this->header_limit(net::Stream::max_buffer);
    this->body_limit(std::numeric_limits<std::uint64_t>::max());
  }

  std::string_view piece;
  int hosts = 0;

 private:
  using Text = beast::string_view;

  void on_request_impl(beast::http::verb, Text method, Text target, int version,
                       error_code&) override {
    head_.method = method;
    head_.target = target;
    head_.http_1_0 = version == 10;
  }
  void on_response_impl(int status, Text, int version, error_code&) override {
    head_.status = status;
    head_.http_1_0 = version == 10;
  }
  void on_field_impl(beast::http::field field, Text name, Text value, error_code& error) override {
    using beast::http::field;
    if (this->is_header_done()) return;  // Trailers are dropped.
    if (field == field::host) ++hosts;
    if (field == field::connection) head_.has_connection_header = true;
    if (field == field::transfer_encoding &&
        (!equals_ignoring_case(value, "chunked") || head_.http_1_0)) {
      error = beast::http::error::bad_transfer_encoding;
    }
    head_.headers.add_verbatim(name, value);
  }
  void on_header_impl(error_code&) override {}
  void on_body_init_impl(const boost::optional<std::uint64_t>&, error_code&) override {}
  std::size_t on_body_impl(Text body, error_code&) override {
    piece = body;
    return body.size();
  }
  void on_chunk_header_impl(std::uint64_t, Text, error_code&) override {}
  std::size_t on_chunk_body_impl(std::uint64_t, Text body, error_code& error) override {
    return on_body_impl(body, error);
  }
  void on_finish_impl(error_code&) override {}

  Head& head_;
};

std::unexpected<Error> malformed(std::string_view why) {
  return fail(Fault::invalid, "malformed HTTP: {}", why);
}

bool has_bare_line_feed(std::string_view framing) {
  const auto bare = [](char before, char c) { return c == '\n' && before != '\r'; };
  return std::ranges::adjacent_find(framing, bare) != framing.end();
}

/// The length of the head, or 0 if it is not all there. Lines before `scanned` were seen earlier.
Result<std::size_t> find_head_end(std::string_view bytes, std::size_t& scanned) {
  for (auto end = bytes.find('\n', scanned); end != std::string_view::npos;
       end = bytes.find('\n', scanned)) {
    const auto line = bytes.substr(scanned, end - scanned);
    scanned = end + 1;
    if (!line.ends_with('\r')) return malformed("a line ends without a carriage return");
    if (line.front() == ' ' || line.front() == '\t') return malformed("a header is folded");
    if (line.size() == 1) return std::exchange(scanned, 0);
  }
  return 0;
}

}  // namespace

class Reader::Parser : public std::variant<BeastParser<true>, BeastParser<false>> {
 public:
  using variant::variant;

  decltype(auto) with(auto action) {
    return index() == 0 ? action(std::get<0>(*this)) : action(std::get<1>(*this));
  }
};

Reader::Reader(net::Stream& stream)
    : stream_(stream), parser_(std::make_unique<std::optional<Parser>>()) {}
Reader::~Reader() = default;

bool Reader::done() const {
  return *parser_ && (*parser_)->with([](auto& parser) { return parser.is_done(); });
}

Result<bool> Reader::parse_head(Expect expect) {
  while (scanned_ == 0 && stream_.buffered().starts_with("\r\n")) stream_.consume(2);
  TRY_LET(length, find_head_end(stream_.buffered(), scanned_));
  if (length == 0) return false;

  head_.headers.clear();
  head_.has_connection_header = false;
  if (expect == Expect::request) {
    parser_->emplace(std::in_place_index<0>, head_);
  } else {
    parser_->emplace(std::in_place_index<1>, head_);
  }
  return (*parser_)->with([&](auto& parser) -> Result<bool> {
    parser.skip(expect == Expect::reply_to_head);
    error_code error;
    stream_.consume(parser.put(boost::asio::buffer(stream_.buffered().data(), length), error));
    if (error) return malformed(error.message());
    if (head_.headers.size() > max_headers) {
      return fail(Fault::too_large, "over the limit of {} fields", max_headers);
    }
    if (expect == Expect::request && (parser.hosts > 1 || (parser.hosts == 0 && !head_.http_1_0))) {
      return malformed("a request needs one Host header");
    }
    const auto stated = parser.content_length();
    head_.content_length = stated ? std::optional(*stated) : std::nullopt;
    head_.chunked = parser.chunked();
    head_.keep_alive = parser.keep_alive();
    return true;
  });
}

Task<Result<>> Reader::read_head(Expect expect, Instant deadline) {
  parser_->reset();
  while (true) {
    CO_TRY_LET(whole, parse_head(expect));
    if (whole) {
      const bool interim = expect != Expect::request && head_.status < 200 && head_.status != 101;
      if (!interim) co_return {};
      continue;
    }
    auto filled = co_await stream_.fill(deadline);
    if (failed_with(filled, Fault::closed) && (*parser_ || !stream_.buffered().empty())) {
      co_return fail(Fault::unavailable, "the connection was closed in the middle of the headers");
    }
    CO_TRY(std::move(filled));
  }
}

Result<std::string_view> Reader::take_buffered() {
  return (*parser_)->with([&](auto& parser) -> Result<std::string_view> {
    parser.piece = {};
    while (!parser.is_done() && parser.piece.empty() && !stream_.buffered().empty()) {
      error_code error;
      const auto bytes = stream_.buffered();
      const std::size_t used = parser.put(boost::asio::buffer(bytes), error);
      stream_.consume(used);
      // Beast allows one in a quoted chunk extension, where another parser would end the line.
      if (parser.piece.empty() && has_bare_line_feed(bytes.substr(0, used))) {
        return malformed("a line ends without a carriage return");
      }
      if (error == beast::http::error::need_more) break;
      if (error) return malformed(error.message());
    }
    return parser.piece;
  });
}

Task<Result<std::string_view>> Reader::read_body(Instant deadline) {
  while (true) {
    CO_TRY_LET(piece, take_buffered());
    if (!piece.empty() || done()) co_return piece;
    auto filled = co_await stream_.fill(deadline);
    if (!failed_with(filled, Fault::closed)) {
      CO_TRY(std::move(filled));
      continue;
    }
    error_code error;
    (*parser_)->with([&](auto& parser) { parser.put_eof(error); });
    if (error)
      co_return fail(Fault::unavailable, "the connection was closed in the middle of the body");
  }
}

Task<Result<std::string>> Reader::read_all(std::size_t limit, Instant deadline) {
  std::string body;
  while (!done()) {
    if (std::max<std::uint64_t>(body.size(), head_.content_length.value_or(0)) > limit) break;
    CO_TRY_LET(piece, co_await read_body(deadline));
    body += piece;
  }
  if (done() && body.size() <= limit) co_return body;
  co_return fail(Fault::too_large, "the body is over the limit of {}", format_bytes(limit));
}

}  // namespace davit::http
