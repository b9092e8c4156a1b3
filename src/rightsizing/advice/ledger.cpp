#include "rightsizing/advice/ledger.hpp"

namespace davit::rightsizing {

void merge(Histories& into, const Histories& more) {
  for (const auto& [container, history] : more) into[container].merge(history);
}

void merge(Ledger& into, Ledger more) {
  into.merge(more);  // Leaves behind those that both have.
  for (const auto& [subject, histories] : more) merge(into[subject], histories);
}

const History* find_history(const Ledger& ledger, const Subject& subject,
                            std::string_view container) {
  const auto histories = ledger.find(subject);
  if (histories == ledger.end()) return nullptr;
  const auto found = histories->second.find(container);
  return found != histories->second.end() ? &found->second : nullptr;
}

bool is_lasting(const Subject& subject) {
  return subject.group == "apps" || is_one_of(subject.kind, {"CronJob", "ReplicationController"});
}

void forget_departed(Ledger& ledger, const std::set<Subject>& wanted, Timestamp now) {
  constexpr Duration shortest = 2h;
  constexpr Duration longest = 10 * 24h;
  for (auto& [subject, histories] : ledger) {
    if (wanted.contains(subject)) continue;
    std::erase_if(histories, [&](const auto& entry) {
      const History& history = entry.second;
      const Duration earned = std::max(shortest, 10 * std::min(history.span(), longest / 10));
      return now - history.last_seen > (is_lasting(subject) ? longest : earned);
    });
  }
  std::erase_if(ledger, [](const auto& entry) { return entry.second.empty(); });
}

}  // namespace davit::rightsizing
