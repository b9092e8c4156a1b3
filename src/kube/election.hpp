#pragma once

#include "base/trouble.hpp"
#include "kube/api.hpp"

namespace davit::kube {

/// Chooses one leader among the processes that share a Lease. Expiry is timed on each process's own
/// clock, from when it saw the Lease change, so the nodes' clocks need not agree.
class Election {
 public:
  struct Candidate {
    /// A process that restarts under the same identity leads again at once.
    std::string identity;
    std::string url;  // Where the others reach it while it leads.
  };

  Election(Api& api, Key lease, Candidate self)
      : api_(api), lease_(std::move(lease)), self_(std::move(self)) {}

  /// Campaigns until cancelled. Each term runs `lead`, which is cancelled before another can begin.
  Task<> run(std::function<Task<>()> lead);
  /// After `run`, hands over at once, so that the others need not wait for the Lease to expire.
  Task<> resign();
  /// Keeps `leader_url` current without campaigning, until cancelled.
  Task<> stand_by();

  /// Empty if this process leads, or nobody does.
  const std::string& leader_url() const { return leader_url_; }

 private:
  Task<Result<bool>> try_to_hold();
  Json claim(View current) const;
  Task<> keep_holding(Instant held_at);
  void complain(const Error& error);

  Api& api_;
  Key lease_;
  Candidate self_;
  Json seen_;
  Instant seen_at_;
  std::string leader_url_;
  Trouble trouble_;
};

}  // namespace davit::kube
