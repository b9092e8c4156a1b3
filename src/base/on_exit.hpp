#pragma once

#include <utility>

namespace davit {

/// Runs an action when its scope is left, which for a coroutine includes being cancelled.
template <class Action>
class [[nodiscard]] OnExit {
 public:
  explicit OnExit(Action action) : action_(std::move(action)) {}
  OnExit(const OnExit&) = delete;
  OnExit& operator=(const OnExit&) = delete;
  ~OnExit() { action_(); }

 private:
  Action action_;
};

}  // namespace davit
