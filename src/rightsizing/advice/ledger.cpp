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

void forget_departed(Ledger& ledger, const std::set<Subject>& wanted, Timestamp now) {
  for (auto& [subject, histories] : ledger) {
    if (wanted.contains(subject)) continue;
    // Lone pods and jobs come by the thousand, and seldom come back under the same name.
    const Duration patience = subject.kind == "Pod" || subject.kind == "Job" ? 2h : 10 * 24h;
    std::erase_if(histories,
                  [&](const auto& entry) { return now - entry.second.last_seen > patience; });
  }
  std::erase_if(ledger, [](const auto& entry) { return entry.second.empty(); });
}

}  // namespace davit::rightsizing
