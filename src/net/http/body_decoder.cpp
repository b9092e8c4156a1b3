#include "net/http/body_decoder.hpp"

#include <algorithm>
#include <charconv>
#include <optional>

#include "base/text.hpp"

namespace davit::http {
namespace {

bool is_control(unsigned char c) { return (c < ' ' && c != '\t') || c == 0x7F; }

/// Hex digits, then nothing or extensions, which are dropped.
std::optional<std::uint64_t> parse_chunk_size(std::string_view line) {
  std::uint64_t size = 0;
  const auto [end, error] = std::from_chars(line.begin(), line.end(), size, 16);
  const auto extensions = trim({end, line.end()});
  if (error != std::errc() || !(extensions.empty() || extensions.starts_with(';'))) {
    return std::nullopt;
  }
  return size;
}

std::string_view take_front(std::string_view& input, std::uint64_t most) {
  const auto front = input.substr(0, most);
  input.remove_prefix(front.size());
  return front;
}

}  // namespace

BodyDecoder::State BodyDecoder::after_line(std::string_view line) {
  if (!line.ends_with("\r\n")) return State::broken;
  line.remove_suffix(2);
  if (std::ranges::any_of(line, is_control)) return State::broken;
  if (state_ == State::chunk_end) return line.empty() ? State::chunk_size : State::broken;
  if (state_ == State::trailers) {
    if (line.empty()) return State::counted;
    // They are dropped, but the start of another request must not pass for one.
    const auto field = cut(line, ":");
    return field.found && !field.before.contains(' ') ? State::trailers : State::broken;
  }
  const auto size = parse_chunk_size(line);
  if (!size) return State::broken;
  left_ = *size;
  return left_ > 0 ? State::chunk_data : State::trailers;
}

Result<std::string_view> BodyDecoder::take(std::string_view& input) {
  while (state_ != State::broken) {
    if (state_ == State::until_closed) return take_front(input, input.size());
    if (state_ == State::counted || state_ == State::chunk_data) {
      const auto piece = take_front(input, left_);
      left_ -= piece.size();
      if (state_ == State::chunk_data && left_ == 0) state_ = State::chunk_end;
      return piece;
    }
    const auto line_end = input.find('\n');
    if (line_end == std::string_view::npos) return std::string_view();
    state_ = after_line(take_front(input, line_end + 1));
  }
  return fail(Fault::invalid, "malformed HTTP: the body's chunks are not framed as they say");
}

bool BodyDecoder::end_of_input() {
  if (state_ == State::until_closed) state_ = State::counted;
  return done();
}

}  // namespace davit::http
