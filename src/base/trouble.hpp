#pragma once

#include "base/error.hpp"

namespace davit {

/// The failure that a loop is living with, so that one which recurs at every turn is logged once.
class Trouble {
 public:
  explicit Trouble(std::string text = {}) : text_(std::move(text)) {}

  /// Notes the latest outcome. True if it is a failure, and not the same as the one before.
  template <class T>
  bool is_news(const Result<T>& outcome) {
    if (outcome) end();
    return !outcome && is_news(outcome.error());
  }
  bool is_news(const Error& error) { return std::exchange(text_, error.message) != error.message; }
  void end() { text_.clear(); }

  explicit operator bool() const { return !text_.empty(); }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace davit
