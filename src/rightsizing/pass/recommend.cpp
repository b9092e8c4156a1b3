#include "rightsizing/pass/recommend.hpp"

namespace davit::rightsizing {
namespace {

constexpr std::array figures = {&Recommendation::target, &Recommendation::lower,
                                &Recommendation::upper, &Recommendation::uncapped};

/// A rise matters sooner than a fall does.
bool has_moved(const Recommendation& before, const Recommendation& now, Resource resource) {
  const auto far_apart = [&](Amounts Recommendation::* figure) {
    const auto from = (before.*figure)[resource];
    const auto to = (now.*figure)[resource];
    if (!from || !to) return from != to;
    return std::abs(*to - *from) > *from / 10 ||
           (figure == &Recommendation::target && *to - *from > *from / 50);
  };
  return std::ranges::any_of(figures, far_apart);
}

Recommended within_policy(const std::string& container, const Sizing& sizing,
                          const ContainerPolicy& policy) {
  Recommended result{{container}, sizing.kept, sizing.confidence};
  for (const Resource resource : resources) {
    const auto& range = sizing.advice[resource];
    if (!range || !policy.controlled[resource]) continue;
    result.figures.target[resource] = policy.clamp(resource, range->target);
    result.figures.lower[resource] = policy.clamp(resource, range->lower);
    result.figures.upper[resource] = policy.clamp(resource, range->upper);
    result.figures.uncapped[resource] = range->target;
  }
  return result;
}

void steady(Recommended& fresh, const Recommendation& published) {
  for (const Resource resource : resources) {
    if (fresh.kept[resource] || has_moved(published, fresh.figures, resource)) continue;
    for (const auto figure : figures)
      (fresh.figures.*figure)[resource] = (published.*figure)[resource];
  }
}

/// Null once the spec has been edited.
const Recommendation* published_for(const Vpa& vpa, std::string_view container) {
  const bool same_spec = vpa.status.observed_generation.value_or(vpa.generation) == vpa.generation;
  return same_spec ? vpa.status.find(container) : nullptr;
}

}  // namespace

std::vector<Recommended> recommend(const Vpa& vpa, const Members& members,
                                   const Histories& histories, Question question) {
  const auto specimens = containers_of(members);
  question.containers = histories.size();

  std::vector<Recommended> all;
  for (const auto& [name, history] : histories) {
    const auto specimen = specimens.find(name);
    if (!specimens.empty() && specimen == specimens.end()) continue;  // It has left the pods.
    const ContainerPolicy& policy = vpa.spec.policy_for(name);
    question.oom_bump = policy.oom_bump;
    question.moves_limits = policy.controls_limits;
    const Sizing sizing = specimens.empty()
                              ? Sizing{advise(history, question), {}, confidence_in(history)}
                              : size(specimen->second, history, question);
    Recommended fresh = within_policy(name, sizing, policy);
    if (fresh.figures.target == Amounts()) continue;
    if (const Recommendation* published = published_for(vpa, name)) steady(fresh, *published);
    all.push_back(std::move(fresh));
  }
  return all;
}

void keep_published(const Vpa& vpa, std::vector<Recommended>& advice) {
  for (Recommended& each : advice) {
    if (const auto* published = published_for(vpa, each.figures.container))
      each.figures = *published;
  }
}

}  // namespace davit::rightsizing
