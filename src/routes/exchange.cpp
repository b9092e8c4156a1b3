#include "routes/exchange.hpp"

#include "base/crypto.hpp"

namespace davit::routes {

std::uint64_t Exchange::next_number() {
  static std::atomic<std::uint64_t> count = 0;
  return count.fetch_add(1, std::memory_order_relaxed);
}

Exchange Exchange::branch(Value new_body) const {
  Exchange copy;
  copy.body = std::move(new_body);
  copy.headers = headers;
  copy.properties = properties;
  copy.variables = variables;
  copy.expects_reply = expects_reply;
  copy.caught = caught;
  copy.route = route;
  copy.failing_routes = failing_routes;
  copy.depth = depth;
  if (original) copy.original = std::make_shared<const Message>(copy.body, headers);
  return copy;
}

std::string Exchange::id() const {
  static const std::string process = uppercase(random_hex(8)).substr(1);
  return fmt::format("{}-{:016X}", process, number);
}

}  // namespace davit::routes
