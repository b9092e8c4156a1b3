#pragma once

#include "rightsizing/advice/ledger.hpp"

// The forms in which a history is stored: Davit's own, and the stock recommender's checkpoint.
namespace davit::rightsizing {

/// Raise it for any change to the form below, and go on reading the earlier ones.
constexpr std::string_view history_version = "1";
/// No line is longer, for names of the lengths that Kubernetes allows.
constexpr std::size_t longest_history_line = 9'500;

struct SavedHistory {
  Subject subject;
  std::string container;
  History history;
};

/// One line of JSON, without its newline.
std::string to_line(const Subject& subject, std::string_view container, const History& history);
Result<SavedHistory> read_line(std::string_view line);

/// Reads the status of a VerticalPodAutoscalerCheckpoint.
Result<History> read_checkpoint(View status);

}  // namespace davit::rightsizing
