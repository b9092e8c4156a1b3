#include "rightsizing/report/chart.hpp"

namespace davit::rightsizing {
namespace {

constexpr double width = 360;
constexpr double height = 104;
constexpr double top = 8;
constexpr double bottom = 88;

double amount_of(const Usage& usage, Resource resource) {
  return resource == Resource::cpu ? usage.millicores : usage.memory_bytes;
}

struct Frame {
  Timestamp start;
  Duration length;
  double highest;

  double x(Timestamp at) const { return width * to_seconds(at - start) / to_seconds(length); }
  double y(double amount) const { return bottom - (bottom - top) * amount / highest; }
};

/// How long a point lasts: the usual gap between two.
Duration pace_of(std::span<const UsagePoint> points) {
  std::vector<Duration> gaps;
  for (std::size_t at = 1; at < points.size(); ++at)
    gaps.push_back(points[at].at - points[at - 1].at);
  std::ranges::sort(gaps);
  return gaps.empty() ? Timeline::step_length : std::max<Duration>(gaps[(gaps.size() - 1) / 2], 1s);
}

/// A filled outline in steps, which is empty where nothing was sampled.
std::string area(std::span<const UsagePoint> points, Usage UsagePoint::* figure, Resource resource,
                 const Frame& frame, Duration pace) {
  std::string path;
  for (std::size_t at = 0; at < points.size(); ++at) {
    const UsagePoint& point = points[at];
    const bool runs_on = at + 1 < points.size() && points[at + 1].at - point.at < 2 * pace;
    if (path.empty() || path.back() == 'Z')
      path += fmt::format("M{:.1f} {}", frame.x(point.at), bottom);
    path += fmt::format("V{:.1f}H{:.1f}", frame.y(amount_of(point.*figure, resource)),
                        frame.x(runs_on ? points[at + 1].at : point.at + pace));
    if (!runs_on) path += fmt::format("V{}Z", bottom);
  }
  return path;
}

std::string level(std::string_view name, std::optional<Amount> amount, const Frame& frame) {
  if (!amount) return {};
  return fmt::format(R"(<path class="{}" d="M0 {:.1f}H{}"/>)", name,
                     frame.y(static_cast<double>(*amount)), width);
}

std::string time_label(Timestamp at, Duration length) {
  const std::string text = format_timestamp(at);
  return length > 48h ? text.substr(0, 10) : text.substr(11, length > 1h ? 5 : 8);
}

}  // namespace

std::string draw_chart(const Row& row, Resource resource) {
  if (row.usage.empty()) return {};
  const Figures& figures = row.figures[resource];
  const Duration pace = pace_of(row.usage);
  Frame frame{row.usage.front().at, row.usage.back().at + pace - row.usage.front().at,
              static_cast<double>(std::max({figures.request, figures.advice, {1}}).value())};
  for (const UsagePoint& point : row.usage) {
    frame.highest = std::max(frame.highest, amount_of(point.peak, resource));
  }
  return fmt::format(
      R"(<svg viewBox="0 0 {0} {1}" role="img" aria-label="{2} use against request and advice">)"
      R"(<path class="peak" d="{3}"/><path class="mean" d="{4}"/>{5}{6}{7})"
      R"(<text y="{8}">{9}</text><text x="{0}" y="{8}" text-anchor="end">{10}</text></svg>)",
      width, height, name_of(resource), area(row.usage, &UsagePoint::peak, resource, frame, pace),
      area(row.usage, &UsagePoint::mean, resource, frame, pace), level("axis", 0, frame),
      level("request", figures.request, frame), level("advice", figures.advice, frame), height - 3,
      time_label(frame.start, frame.length), time_label(frame.start + frame.length, frame.length));
}

}  // namespace davit::rightsizing
