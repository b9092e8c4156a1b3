#include "rightsizing/advice/saved_history.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

#include "base/crypto.hpp"

namespace davit::rightsizing {
namespace {

static_assert(std::endian::native == std::endian::little);
static_assert(sizeof(Timeline::Hour) == 16 && sizeof(Timeline::Step) == 16);

template <class T>
std::string packed(const std::vector<T>& items) {
  return to_base64({reinterpret_cast<const char*>(items.data()), items.size() * sizeof(T)});
}

template <class T>
Result<std::vector<T>> unpacked(View text, std::size_t most) {
  const auto bytes = from_base64(text.text());
  if (!bytes || bytes->size() % sizeof(T) != 0 || bytes->size() > most * sizeof(T)) {
    return fail(Fault::invalid, "a list of figures is damaged");
  }
  std::vector<T> items(bytes->size() / sizeof(T));
  if (!items.empty()) std::memcpy(items.data(), bytes->data(), bytes->size());
  return items;
}

std::int64_t to_unix(Timestamp time) { return time.time_since_epoch() / 1s; }

Timestamp from_unix(View seconds) {
  constexpr std::int64_t year_2200 = 7'258'118'400;
  return Timestamp(std::chrono::seconds(std::clamp<std::int64_t>(seconds.integer(), 0, year_2200)));
}

bool is_amount(double value) { return std::isfinite(value) && value >= 0; }

JsonObject to_json(const DecayingHistogram& histogram) {
  return {
      {"reference", to_unix(histogram.reference)},
      {"from", histogram.first_bucket},
      {"weights", packed(std::vector<float>(histogram.weights.begin(), histogram.weights.end()))}};
}

Result<DecayingHistogram> read_histogram(View saved) {
  const int from = std::clamp(saved["from"].count(), 0, DecayingHistogram::bucket_count);
  TRY_LET(weights, unpacked<float>(saved["weights"], DecayingHistogram::bucket_count - from));
  if (!std::ranges::all_of(weights, is_amount)) return fail(Fault::invalid, "a weight is damaged");
  return DecayingHistogram{from_unix(saved["reference"]), from, {weights.begin(), weights.end()}};
}

template <class Period>
bool is_in_order(const std::vector<Period>& periods) {
  return std::ranges::adjacent_find(periods, std::greater_equal(), &Period::index) == periods.end();
}

Result<Timeline> read_timeline(View saved) {
  TRY_LET(hours, unpacked<Timeline::Hour>(saved["hours"], Timeline::most_hours));
  TRY_LET(steps, unpacked<Timeline::Step>(saved["steps"], Timeline::steps_per_hour));
  const auto is_sane = [](const Timeline::Step& step) {
    return is_amount(step.millicores) && is_amount(step.memory_bytes);
  };
  const bool agree = hours.empty() || steps.empty()
                         ? hours.empty() == steps.empty()
                         : hours.back().index == steps.back().index / Timeline::steps_per_hour;
  if (!agree || !is_in_order(hours) || !is_in_order(steps) ||
      !std::ranges::all_of(steps, is_sane)) {
    return fail(Fault::invalid, "the timeline is damaged");
  }
  return Timeline{std::move(hours), std::move(steps)};
}

/// A checkpoint's weights are whole numbers in proportion, and its total gives their scale.
Result<DecayingHistogram> read_stock_histogram(View saved) {
  const double total = saved["totalWeight"].number();
  if (!is_amount(total)) return fail(Fault::invalid, "totalWeight is negative");
  DecayingHistogram histogram{
      .reference = parse_timestamp(saved["referenceTimestamp"].text()).value_or(Timestamp())};
  for (const auto& [key, weight] : sorted_members(saved["bucketWeights"])) {
    const auto bucket = parse_integer(key);
    if (!bucket || *bucket < 0 || *bucket >= DecayingHistogram::bucket_count) {
      return fail(Fault::invalid, "{} is not a bucket", quote(key));
    }
    if (weight.number() > 0)
      histogram.add(static_cast<int>(*bucket), weight.number(), histogram.reference);
  }
  const double sum = std::accumulate(histogram.weights.begin(), histogram.weights.end(), 0.0);
  // The stock recommender lets weights grow to 2^100 and beyond, and ours are saved as floats.
  const int days = std::clamp(std::ilogb(std::max(total, 1.0)) - 20, 0, 1000);
  for (double& weight : histogram.weights) weight *= std::ldexp(total, -days) / sum;
  histogram.reference += days * 24h;
  return histogram;
}

}  // namespace

std::string to_line(const Subject& subject, std::string_view container, const History& history) {
  const StockModel& stock = history.stock;
  JsonObject line{{"namespace", subject.ns},
                  {"kind", subject.kind},
                  {"name", subject.name},
                  {"group", subject.group},
                  {"container", container},
                  {"firstSeen", to_unix(history.first_seen)},
                  {"lastSeen", to_unix(history.last_seen)},
                  {"hours", packed(history.timeline.hours)},
                  {"steps", packed(history.timeline.steps)}};
  line["stock"] = JsonObject{{"first", to_unix(stock.first_sample)},
                             {"last", to_unix(stock.last_sample)},
                             {"minutes", stock.minutes_sampled},
                             {"cpu", to_json(stock.histograms.cpu)},
                             {"memory", to_json(stock.histograms.memory)}};
  if (const auto& kill = history.oom_kill) {
    line["oomKill"] = JsonObject{{"at", to_unix(kill->at)}, {"bytes", kill->bytes}};
  }
  set_unless_empty(line, "inherited", to_quantities(history.inherited));
  return to_string(Json(std::move(line)));
}

Result<SavedHistory> read_line(std::string_view line) {
  TRY_LET(json, parse_json(line));
  const View saved = json;
  TRY_LET(timeline, read_timeline(saved));
  History history{.first_seen = from_unix(saved["firstSeen"]),
                  .last_seen = from_unix(saved["lastSeen"]),
                  .timeline = std::move(timeline),
                  .inherited = read_amounts(saved["inherited"])};
  const View stock = saved["stock"];
  history.stock.first_sample = from_unix(stock["first"]);
  history.stock.last_sample = from_unix(stock["last"]);
  history.stock.minutes_sampled = stock["minutes"].number();
  for (const Resource resource : resources) {
    TRY_LET(histogram, read_histogram(stock[name_of(resource)]));
    history.stock.histograms[resource] = std::move(histogram);
  }
  if (const View kill = saved["oomKill"]; kill.exists()) {
    history.oom_kill = {from_unix(kill["at"]),
                        read_amount(Resource::memory, kill["bytes"]).value_or(0)};
  }
  return SavedHistory{{saved["namespace"].string(), saved["kind"].string(), saved["name"].string(),
                       saved["group"].string()},
                      saved["container"].string(),
                      std::move(history)};
}

Result<History> read_checkpoint(View status) {
  if (status["version"].text() != "v3") {
    return fail(Fault::unsupported, "its version is {}, and not v3",
                quote(status["version"].text()));
  }
  History history;
  StockModel& stock = history.stock;
  for (const Resource resource : resources) {
    TRY_LET(histogram, read_stock_histogram(status[fmt::format("{}Histogram", name_of(resource))]));
    stock.histograms[resource] = std::move(histogram);
  }
  const auto first = parse_timestamp(status["firstSampleStart"].text());
  const auto last = parse_timestamp(status["lastSampleStart"].text());
  if (!first || !last || last < first) return fail(Fault::invalid, "it has no samples");
  history.first_seen = stock.first_sample = *first;
  history.last_seen = stock.last_sample = *last;
  stock.minutes_sampled = std::max(status["totalSamplesCount"].number(), 1.0);
  for (const Resource resource : resources) {
    // As if in a huge pod, so that the stock recommender's floors are not inherited with it.
    if (const auto range = stock.estimate(resource, 1000))
      history.inherited[resource] = range->target;
  }
  return history;
}

}  // namespace davit::rightsizing
