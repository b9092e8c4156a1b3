#include "net/http/exchange.hpp"

namespace davit::http {
namespace {

Task<> invite_body(net::Stream& stream) {
  std::ignore = co_await stream.write("HTTP/1.1 100 Continue\r\n\r\n", never);
}

}  // namespace

void Exchange::start_over() {
  status_ = 0;
  invited_body_ = finished_ = false;
}

bool Exchange::awaits_invitation() const {
  return !invited_body_ && !reader_.done() && !request().http_1_0 &&
         request().headers.lists("Expect", "100-continue");
}

Reader& Exchange::body() {
  if (status_ == 0 && awaits_invitation()) {
    // The socket has room for so little. If not, the caller stops waiting and sends the body.
    Job invitation;
    invitation.start(invite_body(stream_));
  }
  invited_body_ = true;
  return reader_;
}

std::string& Exchange::begin_reply(int status) {
  status_ = status;
  std::string& head = writer_.begin();
  if (status == 200) return head += "HTTP/1.1 200 OK\r\n";
  return head += fmt::format("HTTP/1.1 {} {}\r\n", status, reason_phrase(status));
}

void Exchange::end_head(std::optional<std::uint64_t> length) {
  const bool bodiless = status_ < 200 || status_ == 204 || status_ == 304;
  has_body_ = !bodiless && request().method != "HEAD";
  auto framing = length && !bodiless ? Writer::Framing::by_length : Writer::Framing::unstated;
  if (has_body_ && !length && !request().http_1_0) framing = Writer::Framing::chunked;

  const bool ends_by_closing = has_body_ && framing == Writer::Framing::unstated;
  // A caller that was not invited may send its body or its next request: there is no telling.
  closing_ =
      closing_ || !request().keep_alive || ends_by_closing || status_ == 101 || awaits_invitation();
  if (closing_ && status_ != 101) writer_.add_header("Connection", "close");
  if (!closing_ && request().http_1_0) writer_.add_header("Connection", "keep-alive");
  writer_.end_head(framing, length.value_or(0));
}

void Exchange::start_reply(int status, const Headers& headers,
                           std::optional<std::uint64_t> length) {
  begin_reply(status) += headers.lines();
  end_head(length);
}

Task<Result<>> Exchange::write(std::string_view piece, bool last, Instant deadline) {
  CO_TRY(co_await writer_.write(has_body_ ? piece : "", last, deadline));
  finished_ = last;
  co_return {};
}

Task<> Exchange::respond(Response response) {
  // Skip what has come of an unread body. If more is due, the connection cannot be kept.
  while (!reader_.done() && !closing_) {
    closing_ = reader_.take_buffered().value_or("").empty() && !reader_.done();
  }
  start_reply(response.status, response.headers, response.body.size());
  std::ignore = co_await write(response.body, true, after(60s));
}

}  // namespace davit::http
