#include "dialects/camel/status.hpp"

namespace davit::camel {
namespace {

struct Condition {
  std::string_view type;
  std::string_view status;
  std::string reason;
  std::string message;
};

/// With the times of the condition before it, as far as nothing has changed.
JsonObject stamped(const Condition& condition, View object, Timestamp now, bool tells_first_truth) {
  const View before = object["status"]["conditions"].find("type", condition.type);
  const std::string time = format_timestamp(now);
  const bool same_status = before["status"].text() == condition.status;
  const bool same = same_status && before["reason"].text() == condition.reason &&
                    before["message"].text() == condition.message;
  JsonObject json{
      {"type", condition.type},
      {"status", condition.status},
      {"reason", condition.reason},
      {"message", condition.message},
      {"lastTransitionTime", same_status ? before["lastTransitionTime"].text(time) : time},
      {"lastUpdateTime", same ? before["lastUpdateTime"].text(time) : time}};
  if (tells_first_truth) {
    set_unless_empty(json, "firstTruthyTime",
                     Json(before["firstTruthyTime"].text(condition.status == "True" ? time : "")));
  }
  return json;
}

Condition readiness_of_job(const IntegrationState& state) {
  using enum IntegrationState::LastJob;
  switch (*state.cron_job) {
    case active: return {"Ready", "True", "CronJobActive", "a job is running"};
    case succeeded: return {"Ready", "True", "LastJobSucceeded", state.job_message};
    case failed: return {"Ready", "False", "LastJobFailed", state.job_message};
    default: return {"Ready", "True", "CronJobCreated", "no job has run yet"};
  }
}

// Argo CD shows False as Degraded, so pods that are only on their way give Unknown.
Condition readiness_of(const IntegrationState& state) {
  if (state.stall) return {"Ready", "False", state.stall->reason, state.stall->message};
  if (state.cron_job) return readiness_of_job(state);
  const LiveWorkload& live = state.live;
  if (!live.trouble.empty()) return {"Ready", "False", "Error", live.trouble};
  const std::string counts = fmt::format("{}/{} ready replicas", live.available(), live.desired());
  if (live.rolling_out || live.available() < live.desired()) {
    return {"Ready", "Unknown", "DeploymentProgressing", counts};
  }
  return {"Ready", "True", "DeploymentReady", counts};
}

JsonObject common_status(View object, std::string_view phase, std::int64_t replicas) {
  JsonObject status{{"observedGeneration", object["metadata"]["generation"].integer()},
                    {"phase", phase},
                    {"replicas", replicas}};
  status["selector"] = fmt::format("{}={}", integration_label, object["metadata"]["name"].text());
  return status;
}

}  // namespace

Json to_integration_status(const IntegrationState& state, View object, Timestamp now) {
  const std::string name = object["metadata"]["name"].string();
  std::vector<Condition> conditions = {readiness_of(state)};
  if (state.runner) {
    constexpr std::array reasons = {"PrebuiltImage", "NativeEngine", "JvmImage"};
    const View before = object["status"]["conditions"].find("type", "RuntimeSelected");
    conditions.push_back(
        {"RuntimeSelected", "True", reasons.at(std::to_underlying(state.runner->way)),
         state.why.empty() ? std::string(before["message"].text("an earlier version runs"))
                           : state.why});
  }
  for (const auto& [type, kind, exists] :
       {std::tuple("DeploymentAvailable", "Deployment", state.has_deployment),
        std::tuple("CronJobAvailable", "CronJob", state.cron_job.has_value()),
        std::tuple("ServiceAvailable", "Service", state.has_service)}) {
    if (exists) conditions.push_back({type, "True", type, fmt::format("the {} is {}", kind, name)});
  }
  if (!state.kamelets.empty()) {
    conditions.push_back(
        {"KameletsAvailable", "True", "KameletsAvailable", join(state.kamelets, ", ")});
  }
  if (!state.warnings.empty()) {
    conditions.push_back({"TraitInfo", "True", "TraitConfiguration", join(state.warnings, "; ")});
  }

  const auto is_staying = [](const Replica& pod) { return pod.phase != Replica::Phase::leaving; };
  JsonObject status =
      common_status(object, conditions.front().status == "False" ? "Error" : "Running",
                    std::ranges::count_if(state.live.replicas, is_staying));
  if (state.runner) {
    status["digest"] = state.runner->digest;
    status["image"] = state.runner->image;
    status["runtimeProvider"] = state.runner->way_name();
  }
  for (const Condition& condition : conditions) {
    array_at(status, "conditions").emplace_back(stamped(condition, object, now, true));
  }
  return status;
}

Json to_pipe_status(View pipe, View integration, const std::string& problem, Timestamp now) {
  const View theirs = integration["status"];
  const bool is_told = integration.exists() && theirs["observedGeneration"].integer() ==
                                                   integration["metadata"]["generation"].integer();
  std::vector<Condition> conditions = {
      {"Ready", "Unknown", "Creating", "the Integration is being applied"}};
  std::string_view phase = "Creating";
  if (!problem.empty()) {
    conditions.front() = {"Ready", "False", "InitializationFailed", problem};
    phase = "Error";
  } else if (is_told) {
    conditions.clear();
    for (const auto* type : {"Ready", "RuntimeSelected", "TraitInfo"}) {
      const View one = theirs["conditions"].find("type", type);
      if (one.exists())
        conditions.push_back(
            {type, one["status"].text(), one["reason"].string(), one["message"].string()});
    }
    phase = theirs["phase"].text() == "Error" ? "Error" : "Ready";
  }
  JsonObject status = common_status(pipe, phase, theirs["replicas"].integer());
  for (const Condition& condition : conditions) {
    array_at(status, "conditions").emplace_back(stamped(condition, pipe, now, false));
  }
  return status;
}

}  // namespace davit::camel
