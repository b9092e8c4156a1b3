#pragma once

#include <cstddef>
#include <utility>

namespace davit {

/// A number of bytes that the work under way on one loop may hold in all. It outlives its shares.
class Budget {
 public:
  class Share {
   public:
    explicit Share(Budget& budget) : budget_(budget) {}
    Share(Share&& other) noexcept
        : budget_(other.budget_), bytes_(std::exchange(other.bytes_, 0)) {}
    ~Share() { budget_.held_ -= bytes_; }

    /// Counts bytes that are held already, even beyond the limit. False if that is passed.
    bool grow(std::size_t bytes) {
      bytes_ += bytes;
      budget_.held_ += bytes;
      return !budget_.is_spent();
    }

   private:
    Budget& budget_;
    std::size_t bytes_ = 0;
  };

  explicit Budget(std::size_t limit) : limit_(limit) {}
  bool is_spent() const { return held_ > limit_; }

 private:
  std::size_t limit_;
  std::size_t held_ = 0;
};

}  // namespace davit
