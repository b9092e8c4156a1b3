#pragma once

#include <cstdint>
#include <string_view>

#include "base/error.hpp"

namespace davit::http {

/// Finds a body's bytes among its framing, with no I/O and no copying. Beast's own decoder lets a
/// bare line feed hide in a chunk extension, and fails an assertion when the last chunk is split.
class BodyDecoder {
 public:
  static BodyDecoder of_length(std::uint64_t length) { return {State::counted, length}; }
  static BodyDecoder chunked() { return {State::chunk_size, 0}; }
  static BodyDecoder until_closed() { return {State::until_closed, 0}; }

  /// Takes framing and one piece of the body off the front of `input`. The piece is empty at the
  /// end, or if more input is needed. After a failure, every call fails.
  Result<std::string_view> take(std::string_view& input);
  /// The stream has ended. False if that cuts the body short.
  bool end_of_input();
  /// Of a body with a stated length, and else 0.
  std::uint64_t known_rest() const { return state_ == State::counted ? left_ : 0; }
  bool done() const { return state_ == State::counted && left_ == 0; }

 private:
  enum class State : std::uint8_t {
    counted,
    until_closed,
    chunk_size,
    chunk_data,
    chunk_end,
    trailers,
    broken
  };
  BodyDecoder(State state, std::uint64_t left) : state_(state), left_(left) {}

  State after_line(std::string_view line);

  State state_;
  std::uint64_t left_;  // Of the body, or of the chunk.
};

}  // namespace davit::http
