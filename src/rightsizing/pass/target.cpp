#include "rightsizing/pass/target.hpp"

namespace davit::rightsizing {
namespace {

Members selected_by(const Selector& selector, const Census& census) {
  Members members;
  for (const Member& member : census.members()) {
    if (selector.selects(member.pod->labels)) members.push_back(&member);
  }
  return members;
}

/// Sets the members, and the subject to the owner that they are below.
void follow_reference(const Reference& wanted, const Census& census, Target& target) {
  const auto by_group = census.below(wanted.kind, wanted.name);
  auto found = by_group.find(wanted.group());
  // If that group has such a kind, a namesake in another is a different object, and no slip.
  const bool is_meant =
      census.owners.served_kinds.contains({std::string(wanted.group()), wanted.kind});
  if (found == by_group.end() && !is_meant && !by_group.empty()) {
    if (by_group.size() > 1) {
      target.error =
          fmt::format("spec.targetRef.apiVersion: both {} and {} have a {} of that name",
                      quote(by_group.begin()->first), quote(by_group.rbegin()->first), wanted.kind);
      return;
    }
    found = by_group.begin();
    target.warning = fmt::format("spec.targetRef.apiVersion: {} is of the group {}, and not of {}",
                                 wanted.kind, quote(found->first), quote(wanted.api_version));
  }
  if (found == by_group.end()) return;
  target.members = found->second;
  target.subject.group = found->first;
}

/// A VPA that is pointed at other pods must not go on with the history of the earlier ones.
Subject own_subject(const Vpa& vpa) {
  const VpaSpec& spec = vpa.spec;
  const std::string pods =
      spec.selector ? spec.selector->normal_form() : spec.target.kind + "/" + spec.target.name;
  return {vpa.key.ns, "VerticalPodAutoscaler",
          fmt::format("{}/{:016x}", vpa.key.name, stable_hash(pods))};
}

/// With no pod to tell the right group, the history of any group will do.
void recall_group(const Ledger& ledger, Subject& subject) {
  if (ledger.contains(subject)) return;
  const auto next = ledger.lower_bound({subject.ns, subject.kind, subject.name});
  if (next == ledger.end()) return;
  const Subject& known = next->first;
  if (known == Subject{subject.ns, subject.kind, subject.name, known.group}) subject = known;
}

}  // namespace

bool Target::has_living_pods() const {
  return std::ranges::any_of(members, [](const Member* member) { return member->pod->is_alive(); });
}

Target find_target(const Vpa& vpa, const Census& census, const Ledger& ledger) {
  const Reference& wanted = vpa.spec.target;
  Target target{.subject = {vpa.key.ns, wanted.kind, wanted.name, std::string(wanted.group())},
                .error = join(vpa.spec.errors, "; ")};
  if (vpa.spec.selector) {
    target.members = selected_by(*vpa.spec.selector, census);
  } else {
    follow_reference(wanted, census, target);
  }
  if (!target.error.empty()) target.members.clear();

  Subject own = own_subject(vpa);
  const auto is_the_workloads = [&](const Member* member) {
    return member->workload == target.subject;
  };
  target.has_own_history = vpa.spec.selector || ledger.contains(own) ||
                           !std::ranges::all_of(target.members, is_the_workloads);
  if (target.has_own_history) {
    target.subject = std::move(own);
  } else if (target.members.empty() &&
             !census.owners.served_kinds.contains({target.subject.group, wanted.kind})) {
    recall_group(ledger, target.subject);
  }
  return target;
}

std::set<Subject> whole_workloads(const Members& members, const Census& census) {
  std::map<Subject, std::size_t> counts;
  for (const Member* member : members) ++counts[member->workload];
  std::set<Subject> whole;
  for (const auto& [workload, count] : counts) {
    if (count == census.workloads().at(workload).size()) whole.insert(workload);
  }
  return whole;
}

std::string explain_no_pods(const Vpa& vpa, const Census& census) {
  if (vpa.spec.selector) return fmt::format("{} selects no pod", selector_annotation);
  const Reference& wanted = vpa.spec.target;
  std::string nothing = fmt::format("no pod is owned by {} {}", wanted.kind, quote(wanted.name));
  if (is_well_known(wanted)) return nothing;  // These own nothing that Davit may not read.
  for (const Member& member : census.members()) {
    for (const Reference* reference : member.ancestors) {
      const Owner* owner = census.owners.find(*reference);
      if (!owner || owner->trouble.empty()) continue;
      return fmt::format("{}, unless through {} {}, which cannot be read: {}", nothing,
                         reference->kind, quote(reference->name), owner->trouble);
    }
  }
  return nothing;
}

}  // namespace davit::rightsizing
