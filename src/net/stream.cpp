#include "net/stream.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include <algorithm>
#include <cstring>

#include "base/text.hpp"

namespace davit::net {
namespace {

constexpr std::size_t min_buffer = 4096;
constexpr int most_reads_in_one_turn = 16;

Result<Step> step_of(ssize_t count, Step::Need need) {
  if (count >= 0) return Step{.bytes = static_cast<std::size_t>(count)};
  if (errno == EAGAIN || errno == EINTR) return Step{.need = need};
  return fail_errno("the connection broke");
}

std::unexpected<Error> timed_out() { return fail(Fault::timeout, "timed out"); }

}  // namespace

Alarm::Wait Stream::ready_for(Step::Need need, Instant deadline) {
  return need == Step::Need::writable ? descriptor_.writable(deadline)
                                      : descriptor_.readable(deadline);
}

Task<Result<>> Stream::secure(std::unique_ptr<Cipher> cipher, Instant deadline) {
  cipher_ = std::move(cipher);
  while (true) {
    CO_TRY_LET(step, cipher_->handshake());
    if (step.need == Step::Need::nothing) co_return {};
    if (!co_await ready_for(step.need, deadline)) co_return timed_out();
  }
}

bool Stream::make_room() {
  const std::string_view kept = buffered();
  if (kept.size() == max_buffer) return false;
  if (end_ == capacity_ && capacity_ < max_buffer) {
    capacity_ = std::clamp(4 * capacity_, min_buffer, max_buffer);
    auto larger = std::make_unique_for_overwrite<char[]>(capacity_);  // NOLINT(*-c-arrays)
    std::ranges::copy(kept, larger.get());
    buffer_ = std::move(larger);
  } else if (begin_ > 0) {
    std::memmove(buffer_.get(), kept.data(), kept.size());
  }
  begin_ = 0;
  end_ = kept.size();
  return true;
}

void Stream::shrink() {
  if (capacity_ <= min_buffer || begin_ != end_) return;
  buffer_.reset();
  capacity_ = begin_ = end_ = 0;
}

Result<Step> Stream::try_read(std::span<char> into) {
  if (cipher_) return cipher_->read(into);
  const auto count = kind_ == Kind::socket ? ::recv(fd(), into.data(), into.size(), 0)
                                           : ::read(fd(), into.data(), into.size());
  drained_ = count < std::ssize(into);
  return step_of(count, Step::Need::readable);
}

Task<Result<>> Stream::fill(Instant deadline) {
  auto need = drained_ ? Step::Need::readable : Step::Need::nothing;
  // A sender that never pauses must not hold the loop, or outlast the deadline.
  if (++reads_in_this_turn_ > most_reads_in_one_turn) {
    reads_in_this_turn_ = 0;
    co_await sleep_for(0s);
    if (Clock::now() >= deadline) co_return timed_out();
  }
  while (true) {
    if (need != Step::Need::nothing) {
      reads_in_this_turn_ = 0;
      if (!co_await ready_for(need, deadline)) co_return timed_out();
    }
    if (!make_room()) {
      co_return fail(Fault::too_large, "over the limit of {}", format_bytes(max_buffer));
    }
    CO_TRY_LET(step, try_read({buffer_.get() + end_, capacity_ - end_}));
    end_ += step.bytes;
    if (step.bytes > 0) co_return {};
    if (step.need == Step::Need::nothing) {
      co_return fail(Fault::closed, "the connection was closed");
    }
    need = step.need;
  }
}

Result<Step> Stream::try_write(const Pieces& pieces) {
  if (cipher_) return cipher_->write(*std::ranges::find_if_not(pieces, &std::string_view::empty));
  std::array<iovec, std::tuple_size_v<Pieces>> vectors{};
  std::size_t count = 0;
  for (const auto piece : pieces) {
    if (!piece.empty()) vectors[count++] = {const_cast<char*>(piece.data()), piece.size()};
  }
  if (kind_ == Kind::pipe) {
    return step_of(::writev(fd(), vectors.data(), static_cast<int>(count)), Step::Need::writable);
  }
  const msghdr message{.msg_iov = vectors.data(), .msg_iovlen = count};
  const auto written = count == 1
                           ? ::send(fd(), vectors[0].iov_base, vectors[0].iov_len, MSG_NOSIGNAL)
                           : ::sendmsg(fd(), &message, MSG_NOSIGNAL);
  return step_of(written, Step::Need::writable);
}

Task<Result<>> Stream::write(Pieces pieces, Instant deadline) {
  while (!std::ranges::all_of(pieces, &std::string_view::empty)) {
    CO_TRY_LET(step, try_write(pieces));
    bytes_written_ += step.bytes;
    for (auto& piece : pieces) {
      const std::size_t sent = std::min(step.bytes, piece.size());
      piece.remove_prefix(sent);
      step.bytes -= sent;
    }
    if (step.need != Step::Need::nothing && !co_await ready_for(step.need, deadline)) {
      co_return timed_out();
    }
  }
  co_return {};
}

Task<Result<std::uint64_t>> Stream::splice_to(Stream& to, std::uint64_t count, Instant deadline) {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_NONBLOCK | O_CLOEXEC) != 0) co_return 0;
  const UniqueFd outlet(ends[0]);
  const UniqueFd inlet(ends[1]);
  const auto move = [](int from, int into, std::uint64_t most, Step::Need need) {
    return step_of(::splice(from, nullptr, into, nullptr, most, SPLICE_F_NONBLOCK), need);
  };
  std::uint64_t left = count;
  for (std::size_t held = 0, rounds = 1; left > 0; ++rounds) {
    const bool fills = held == 0;
    CO_TRY_LET(step, fills ? move(fd(), inlet.get(), left, Step::Need::readable)
                           : move(outlet.get(), to.fd(), held, Step::Need::writable));
    if (step.need != Step::Need::nothing) {
      if (!co_await (fills ? *this : to).ready_for(step.need, deadline)) co_return timed_out();
    } else if (step.bytes == 0) {
      co_return fail(Fault::unavailable, "the connection was closed in the middle of the body");
    } else if (fills) {
      held = step.bytes;
    } else {
      held -= step.bytes;
      left -= step.bytes;
      to.bytes_written_ += step.bytes;
    }
    if (rounds % (2UL * most_reads_in_one_turn) != 0) continue;
    co_await sleep_for(0s);
    if (Clock::now() >= deadline) co_return timed_out();
  }
  co_return count;
}

void Stream::close_output() {
  if (cipher_) cipher_->close();
  ::shutdown(fd(), SHUT_WR);
}

void Stream::interrupt() const { ::shutdown(fd(), SHUT_RDWR); }

void Stream::reset_on_close() const {
  const linger at_once{.l_onoff = 1, .l_linger = 0};
  ::setsockopt(fd(), SOL_SOCKET, SO_LINGER, &at_once, sizeof(at_once));
}

Task<Result<>> copy(Stream& from, Stream& to, Instant deadline) {
  while (true) {
    CO_TRY(co_await to.write(from.buffered(), deadline));
    from.consume(from.buffered().size());
    auto filled = co_await from.fill(deadline);
    if (failed_with(filled, Fault::closed)) break;
    CO_TRY(std::move(filled));
  }
  to.close_output();
  co_return {};
}

Task<> for_each_line(Stream& stream, std::size_t longest,
                     std::function<void(std::string_view)> take) {
  std::string line;
  while (co_await stream.fill(never)) {
    for (const char c : stream.buffered()) {
      if (c == '\n' || line.size() == longest) {
        take(line);
        line.clear();
      }
      if (c != '\n') line += c;
    }
    stream.consume(stream.buffered().size());
  }
  if (!line.empty()) take(line);
}

}  // namespace davit::net
