#pragma once

#include <atomic>
#include <memory>

namespace davit {

/// A value that any thread may read while another replaces it. Copies share it.
template <class T>
class Replaceable {
 public:
  explicit Replaceable(T value) { replace(std::move(value)); }

  std::shared_ptr<const T> get() const { return slot_->load(); }
  void replace(T value) { slot_->store(std::make_shared<const T>(std::move(value))); }

 private:
  using Slot = std::atomic<std::shared_ptr<const T>>;
  std::shared_ptr<Slot> slot_ = std::make_shared<Slot>();
};

}  // namespace davit
