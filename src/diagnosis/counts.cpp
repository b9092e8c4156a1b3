#include "diagnosis/counts.hpp"

#include "diagnosis/managers.hpp"

namespace davit::diagnosis {
namespace {

constexpr Duration truce = 5min;  // Argo CD syncs every three.

bool cannot_scale(View autoscaler) {
  return kube::condition_of(autoscaler, "AbleToScale")["reason"].text() == "FailedGetScale";
}

std::vector<Writer> writers_of_count(View object) {
  return writers_of(object, std::vector<Change::Step>{{"spec"}, {"replicas"}});
}

/// Whoever declares the count in a manifest, if that can be seen.
std::string declarer_of(View object, View autoscaler) {
  const Json applied =
      parse_json(kube::annotation_of(object, "kubectl.kubernetes.io/last-applied-configuration"))
          .value_or(Json());
  for (const Writer& writer : writers_of_count(object)) {
    // One that creates an object also manages the count that it left to its default.
    const bool came_later = writer.time > autoscaler["metadata"]["creationTimestamp"].text() &&
                            object["metadata"]["generation"].integer() > 1 && !applied.is_object();
    if (!writer.through_scale && !writer.name.starts_with(kube::field_manager) &&
        (writer.applies || came_later)) {
      return writer.name;
    }
  }
  return View(applied)["spec"]["replicas"].exists() ? "the manifest that kubectl applies" : "";
}

/// An autoscaler that makes one correction twice running has been overruled in between.
bool is_overruled(View autoscaler, const Snapshot& snapshot) {
  std::set<std::string_view> sizes;
  std::int64_t times = 0;
  for (const View event : snapshot.events_of(autoscaler)) {
    if (event["reason"].text() != "SuccessfulRescale" ||
        snapshot.age_of(time_of_event(event)) > truce)
      continue;
    sizes.insert(cut(event["message"].text(), ";").before);
    times += event["count"].integer(1);
  }
  return sizes.size() == 1 && times > 1;
}

View last_event(View object, const Snapshot& snapshot, std::string_view beginning) {
  View last;
  for (const View event : snapshot.events_of(object)) {
    if (event["message"].text().starts_with(beginning)) last = event;
  }
  return last;
}

std::string reason_of_autoscaler(View autoscaler, const Snapshot& snapshot) {
  const View spec = autoscaler["spec"];
  std::string told = fmt::format("the HorizontalPodAutoscaler {} keeps it between {} and {}",
                                 kube::key_of(autoscaler).name, spec["minReplicas"].integer(1),
                                 spec["maxReplicas"].integer());
  if (const View event = last_event(autoscaler, snapshot, "New size"); event.exists()) {
    told += fmt::format("; at {} it said {}", time_of_event(event), quote(event["message"].text()));
  }
  return told;
}

}  // namespace

std::optional<Fight> fight_over(View object, const Snapshot& snapshot) {
  const std::vector<View> autoscalers = snapshot.autoscalers_of(object);
  if (autoscalers.empty()) return std::nullopt;
  const std::string name = kube::key_of(autoscalers.front()).name;
  if (autoscalers.size() > 1) {
    return Fight{fmt::format("the HorizontalPodAutoscalers {} and {} both set replicas", name,
                             kube::key_of(autoscalers[1]).name),
                 "delete one, and give its metrics to the other"};
  }
  if (cannot_scale(autoscalers.front())) {
    const auto sets = snapshot.children_of(object, kube::deployments);
    return Fight{fmt::format("the HorizontalPodAutoscaler {} cannot scale a {}", name,
                             object["kind"].text()),
                 sets.empty() ? "point its scaleTargetRef at the Deployment or StatefulSet"
                              : "point its scaleTargetRef at the " + title_of(sets.front())};
  }
  const auto both = [&](std::string_view rival) {
    return fmt::format("replicas is set both by the HorizontalPodAutoscaler {} and by {}", name,
                       rival);
  };
  if (const std::string rival = declarer_of(object, autoscalers.front()); !rival.empty()) {
    return Fight{both(rival),
                 rival.contains("kubectl")
                     ? "remove spec.replicas from the manifest, and first with `kubectl apply "
                       "edit-last-applied`, or the count drops to 1"
                     : "remove spec.replicas from the manifest or script that sets it"};
  }
  if (!is_overruled(autoscalers.front(), snapshot)) return std::nullopt;
  return Fight{both("something that keeps undoing it"),
               fmt::format("remove spec.replicas from its manifest, or stop the script that scales "
                           "it; this clears {} after the last time",
                           format_duration(truce))};
}

std::string reason_for_count(View set, const Snapshot& snapshot) {
  const View owner = snapshot.owner_of(set);
  for (const View target : {set, owner, snapshot.owner_of(owner)}) {
    if (const auto autoscalers = snapshot.autoscalers_of(target);
        !autoscalers.empty() && !cannot_scale(autoscalers.front())) {
      return reason_of_autoscaler(autoscalers.front(), snapshot);
    }
  }
  const std::int64_t count = set["spec"]["replicas"].integer();
  const std::string_view pool = kube::label_of(set, pool_label);
  const View decision = last_event(
      owner, snapshot, pool.empty() ? "Scaled from" : fmt::format("Scaled pool {} ", pool));
  if (decision["message"].text().contains(fmt::format(" to {}:", count))) {
    return fmt::format("at {} Davit decided: {}", time_of_event(decision),
                       decision["message"].text());
  }
  const bool by_owner =
      owner["spec"]["replicas"].exists() && owner["spec"]["replicas"].integer() == count;
  const std::vector<Writer> writers = writers_of_count(by_owner ? owner : set);
  if (!writers.empty() && !writers.back().name.starts_with(kube::field_manager)) {
    return fmt::format("{} set replicas on the {}", writers.back().name,
                       (by_owner ? owner : set)["kind"].text());
  }
  const std::string_view bounds = kube::annotation_of(set, bounds_annotation);
  return bounds.empty()
             ? "nothing has set replicas"
             : fmt::format("Davit keeps it within {}, and no recent Event tells of a change",
                           bounds);
}

}  // namespace davit::diagnosis
