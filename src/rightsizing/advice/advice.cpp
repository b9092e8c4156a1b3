#include "rightsizing/advice/advice.hpp"

namespace davit::rightsizing {
namespace {

/// How many hours of Davit's own history it takes to overrule an imported checkpoint.
constexpr PerResource<std::size_t> hours_to_outgrow{48, 168};

struct Band {
  double lower;
  double upper;
};

/// The stock updater evicts a pod whose request is outside the bounds, so doubt widens them.
Band band_for(Confidence confidence) {
  switch (confidence) {
    case Confidence::low: return {0.75, 4};
    case Confidence::medium: return {0.9, 1.5};
    case Confidence::high: return {0.9, 1.2};
  }
  std::unreachable();
}

Range rounded(Resource resource, double lower, double target, double upper) {
  return {round_up(resource, lower), round_up(resource, target), round_up(resource, upper)};
}

std::optional<double> least_after_oom(const History& history, const Question& question) {
  if (!history.oom_kill || question.now - history.oom_kill->at > oom_memory) return std::nullopt;
  const auto size = static_cast<double>(history.oom_kill->bytes);
  return std::max(size * question.oom_bump.ratio,
                  size + static_cast<double>(question.oom_bump.bytes));
}

Advice advise_as_davit(const History& history, const Question& question) {
  PerResource<std::optional<double>> needs;
  if (!history.timeline.hours.empty()) {
    const auto [cpu, memory] = forecast(history.timeline, question.horizon, question.now);
    needs = {cpu, memory};
  }
  const PerResource<std::optional<double>> proven{.memory = least_after_oom(history, question)};
  const Band band = band_for(confidence_in(history));
  Advice advice;
  for (const Resource resource : resources) {
    std::optional<double> need = std::max(needs[resource], proven[resource]);
    if (history.timeline.hours.size() < hours_to_outgrow[resource]) {
      need = std::max(need, std::optional<double>(history.inherited[resource]));
    }
    if (!need) continue;
    const double least =
        std::max(static_cast<double>(least_advice[resource]), proven[resource].value_or(0));
    const double target = std::max(*need, least);
    advice[resource] =
        rounded(resource, std::max(band.lower * target, least), target, band.upper * target);
  }
  return advice;
}

Advice advise_as_stock(const History& history, const Question& question) {
  Advice advice;
  for (const Resource resource : resources) {
    if (const auto exact = history.stock.estimate(resource, question.containers)) {
      advice[resource] =
          rounded(resource, static_cast<double>(exact->lower), static_cast<double>(exact->target),
                  static_cast<double>(exact->upper));
    }
  }
  return advice;
}

}  // namespace

std::optional<Policy> policy_named(std::string_view name) {
  if (name == "davit") return Policy::davit;
  if (name == "stock") return Policy::stock;
  return std::nullopt;
}

std::string_view name_of(Confidence confidence) {
  constexpr std::array<std::string_view, 3> names = {"low", "medium", "high"};
  return names.at(std::to_underlying(confidence));
}

Confidence confidence_in(const History& history) {
  // Two glimpses a day apart are not a day of history.
  const bool sampled = history.timeline.hours.size() >= 6 || history.inherited.cpu;
  if (!sampled || history.span() < 24h) return Confidence::low;
  return history.span() < 6 * 24h ? Confidence::medium : Confidence::high;
}

Advice advise(const History& history, const Question& question) {
  return question.policy == Policy::stock ? advise_as_stock(history, question)
                                          : advise_as_davit(history, question);
}

}  // namespace davit::rightsizing
