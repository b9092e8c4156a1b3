#pragma once

#include "kube/history.hpp"
#include "rightsizing/advice/ledger.hpp"

namespace davit::rightsizing {

/// The ledger, kept in the ConfigMaps `davit-history-sizing-<n>`. A container stays in the part
/// that it was first put in, so each part is whole by itself and they can be written one at a time.
/// Only one part is ever in memory as text, which is why the keep-alive's History does not do.
class Archive {
 public:
  /// So that a part stays under the 1 MiB of a ConfigMap even if every line is the longest.
  static constexpr int lines_per_part = 100;

  Archive(kube::Api& api, std::string ns) : stored_{api, std::move(ns), "sizing"} {}

  /// A damaged line is passed over. So is a part of a later version, which is never overwritten.
  Task<Result<Ledger>> load();

  /// Writes the part whose turn it is, if it has changed. `load` must have succeeded.
  Task<Result<>> save_next(const Ledger& ledger);
  /// Goes on past a part that fails.
  Task<Result<>> save_all(const Ledger& ledger);
  /// Between calls of `save_next`.
  Duration pause() const;

 private:
  using Entry = std::pair<Subject, std::string>;
  struct Part {
    int lines = 0;
    std::uint64_t saved_hash = stable_hash("");
    bool foreign = false;
  };

  void take(View config_map, Ledger& ledger);
  void assign_parts(const Ledger& ledger);
  Task<Result<>> save(int number, const Ledger& ledger);

  kube::HistoryParts stored_;
  std::map<int, Part> parts_;
  std::map<Entry, int> places_;
  int last_saved_ = -1;
  bool has_tried_writing_ = false;
};

}  // namespace davit::rightsizing
