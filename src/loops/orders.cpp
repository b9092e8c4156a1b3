#include "loops/orders.hpp"

#include "base/log.hpp"

namespace davit::loops {
namespace {

constexpr Duration pause_after_failure = 1s;

}  // namespace

void Orders::place(const Key& key, std::vector<scaling::Decision> decisions,
                   std::map<std::string, int> busy_replicas) {
  if (decisions.empty() || !under_way_.insert(key).second) return;
  jobs_.start(carry_out(key, std::move(decisions), std::move(busy_replicas)));
}

void Orders::wake(const Key& key) {
  if (const Catalog::Entry live = runtime_.catalog().find(key); live && !busy_with(key)) {
    place(key, scaling::wake(*live, "Woken", "a call is waiting"));
  }
}

Task<> Orders::carry_out(Key key, std::vector<scaling::Decision> decisions,
                         std::map<std::string, int> busy_replicas) {
  co_await sleep_for(0s);  // Whoever placed the order may be walking through the catalog.
  for (const auto& [pool, from, to, reason, figures] : decisions) {
    const auto done =
        co_await runtime_.scale({key, pool, from, to, reason, figures, busy_replicas});
    if (done || done.error().fault == Fault::conflict) continue;
    log::warn("{}: cannot scale from {} to {}: {}", to_string(key), from, to, done.error().message);
    co_await sleep_for(pause_after_failure);
  }
  under_way_.erase(key);
}

}  // namespace davit::loops
