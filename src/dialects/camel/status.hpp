#pragma once

#include "dialects/camel/integration.hpp"
#include "workload/live.hpp"

namespace davit::camel {

struct IntegrationState {
  /// Why the spec as it is now has not been applied.
  struct Stall {
    std::string reason;
    std::string message;
  };
  enum class LastJob : std::uint8_t { none, active, succeeded, failed };

  std::optional<Stall> stall;
  std::optional<Runner> runner;  // Of what runs, which after a stall is the last good version.
  std::string why;
  Strings kamelets;
  Strings warnings;
  LiveWorkload live;
  bool has_deployment = false;
  bool has_service = false;
  std::optional<LastJob> cron_job;
  std::string job_message;
};

Json to_integration_status(const IntegrationState& state, View object, Timestamp now);

/// `integration` is the Pipe's child, which `problem` has kept from being updated if it is set.
Json to_pipe_status(View pipe, View integration, const std::string& problem, Timestamp now);

}  // namespace davit::camel
