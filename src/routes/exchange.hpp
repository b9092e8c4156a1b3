#pragma once

#include "dsl/exceptions.hpp"
#include "dsl/program.hpp"

namespace davit::routes {

using dsl::Value;
namespace thrown = dsl::thrown;

/// A failure as routes see it, which is by its Java class.
struct Exception {
  std::string_view type;
  std::string message;
  std::string_view cause;  // The class of the one that it wraps.
  bool exhausted = false;  // An error handler has given up on it, so no other will try.
};

inline std::string to_string(const Exception& exception) {
  return fmt::format("{}{}{}", exception.type, exception.message.empty() ? "" : ": ",
                     exception.message);
}

template <class T = void>
using Outcome = std::expected<T, Exception>;

template <class... Args>
std::unexpected<Exception> raise(std::string_view type, fmt::format_string<Args...> text,
                                 Args&&... args) {
  return std::unexpected(Exception{type, fmt::format(text, std::forward<Args>(args)...)});
}

template <class T>
Outcome<T> or_raise(std::string_view type, Result<T> result) {
  if (!result) return raise(type, "{}", result.error().message);
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    return std::move(*result);
  }
}

struct Message {
  Value body;
  dsl::Fields headers{dsl::Fields::Case::ignored};
};

/// One message on its way through the routes.
struct Exchange : Message {
  /// With an id of its own, and with `new_body` in place of the body.
  Exchange branch(Value new_body) const;
  std::string id() const;

  dsl::Fields properties;
  dsl::Fields variables;
  bool expects_reply = false;
  bool stopped = false;
  bool handled = false;  // It was stopped by whatever handled its failure.
  std::optional<Exception> caught;
  std::shared_ptr<const Message> original;  // Only if an error handler may ask for it.
  const dsl::Route* route = nullptr;
  std::vector<const dsl::Route*> failing_routes;  // Those whose error handlers it is in.
  int depth = 0;                                  // Of routes that have called routes.
  std::uint64_t number = next_number();

 private:
  static std::uint64_t next_number();
};

}  // namespace davit::routes
