#include <rapidcheck.h>

#include "rightsizing/advice/saved_history.hpp"
#include "rightsizing/world.hpp"

namespace davit::rightsizing {
namespace {

Amount target_of(const History& history, Resource resource, Horizon horizon = Horizon::day,
                 Timestamp now = noon) {
  return must(advise(history, {Policy::davit, horizon, now})[resource]).target;
}

int hour_of_day(Timestamp at) { return static_cast<int>(at.time_since_epoch() / 1h % 24); }

TEST(Level, RoundsUpByATenthOfAPercent) {
  EXPECT_TRUE(rc::check([] {
    const auto amount = static_cast<double>(*rc::gen::inRange<Amount>(0, largest_amount) >>
                                            *rc::gen::inRange(0, 48));
    RC_ASSERT(Level(amount).value() >= amount * (1 - 1e-6));
    RC_ASSERT(Level(amount).value() <= (amount + 1) * 1.001);
  }));
}

TEST(Timeline, KeepsTenDaysAndTheirPeaks) {
  History history;
  live(history, noon - 12 * 24h, noon,
       [](Timestamp at) { return usage_of(100, at == noon - 49h ? 900 : 100); });
  EXPECT_EQ(history.timeline.hours.size(), 240U);
  EXPECT_GT(target_of(history, Resource::memory), 900 * mebibyte);
}

TEST(Timeline, AnOutagePushesNothingOut) {
  History history = steady(72h, usage_of(500, 500));
  live(history, noon + 20 * 24h, noon + 20 * 24h + 1h, [](Timestamp) { return usage_of(5, 50); });
  EXPECT_GT(target_of(history, Resource::cpu, Horizon::day, noon + 21 * 24h), 500);
}

TEST(Timeline, AClockThatStepsBackDoesNoHarm) {
  Timeline timeline = steady(2h, usage_of(100, 100)).timeline;
  const Timeline before = timeline;
  timeline.add(noon - 1h, usage_of(900, 900));
  EXPECT_EQ(timeline, before);
}

TEST(History, MergingFillsGapsAndCanBeRepeated) {
  History recent = steady(1h, usage_of(100, 100));
  const History longer = steady(48h, usage_of(50, 400));
  recent.merge(longer);
  const std::string once = to_line({}, "app", recent);
  recent.merge(longer);
  EXPECT_EQ(to_line({}, "app", recent), once);
  EXPECT_EQ(recent.timeline.hours.size(), 48U);
  EXPECT_EQ(recent.first_seen, longer.first_seen);
  EXPECT_NEAR(recent.timeline.hours.back().cpu_mean.value(), 100, 0.1);
}

TEST(Advice, CautionFadesAsHistoryGrows) {
  const Usage usage = usage_of(1000, 1000);
  EXPECT_THAT(target_of(steady(5min, usage), Resource::cpu), between(1250, 1260));
  EXPECT_THAT(target_of(steady(72h, usage), Resource::cpu), between(1050, 1053));
  EXPECT_EQ(confidence_in(steady(23h, usage)), Confidence::low);
  EXPECT_EQ(confidence_in(steady(25h, usage)), Confidence::medium);
  EXPECT_EQ(confidence_in(steady(168h, usage)), Confidence::high);
}

TEST(Advice, TwoGlimpsesFarApartGiveNoConfidence) {
  History history = steady(5min, usage_of(1, 1));
  live(history, noon + 200h, noon + 201h, [](Timestamp) { return usage_of(1, 1); });
  EXPECT_EQ(confidence_in(history), Confidence::low);
}

TEST(Advice, AnIdleContainerGetsTheLeast) {
  const History history = steady(72h, usage_of(0, 1));
  EXPECT_EQ(target_of(history, Resource::cpu), 10);
  EXPECT_EQ(target_of(history, Resource::cpu, Horizon::hour), 10);
  EXPECT_EQ(target_of(history, Resource::memory), 32 * mebibyte);
}

TEST(Advice, ForAnHourFollowsTheNightAndForADayDoesNot) {
  const Timestamp night = noon + 15h;
  History history;
  live(history, night - 168h, night, [](Timestamp at) {
    return usage_of(hour_of_day(at) >= 9 && hour_of_day(at) < 18 ? 1000 : 100, 100);
  });
  EXPECT_THAT(target_of(history, Resource::cpu, Horizon::hour, night), between(100, 200));
  EXPECT_THAT(target_of(history, Resource::cpu, Horizon::day, night), between(1000, 1200));
}

TEST(Advice, BurstsDoNotMultiplyEachOther) {
  History history;
  live(history, noon - 72h, noon,
       [](Timestamp at) { return usage_of(hour_of_day(at) % 5 == 1 ? 2000 : 0, 100); });
  EXPECT_THAT(target_of(history, Resource::cpu, Horizon::hour), between(2000, 2700));
}

TEST(Advice, BoundsAlwaysHoldTheTarget) {
  EXPECT_TRUE(rc::check([](const std::vector<std::pair<std::uint16_t, std::uint32_t>>& samples,
                           bool stock, bool hour) {
    RC_PRE(!samples.empty());
    History history;
    Timestamp at = noon;
    for (const auto& [minutes, amount] : samples) {
      const History::Sample sample{amount % 3, {amount / 1e3, amount * 1e3}};
      history.record(at += 1min * (minutes % 3000), 1min, {&sample, 1});
    }
    const Advice advice = advise(
        history, {stock ? Policy::stock : Policy::davit, hour ? Horizon::hour : Horizon::day, at});
    for (const Resource resource : resources) {
      const auto [lower, target, upper] = advice[resource].value();
      RC_ASSERT(0 < lower && lower <= target && target <= upper);
    }
  }));
}

Range stock_range(Usage usage, Resource resource, std::size_t containers = 1) {
  return must(steady(24h + 5min, usage).stock.estimate(resource, containers));
}

TEST(Stock, GivesTheWorkedValues) {
  EXPECT_EQ(stock_range(usage_of(100, 1024), Resource::cpu).target, 126);
  EXPECT_EQ(stock_range(usage_of(100, 1024), Resource::memory).target, 1238659775);
  EXPECT_EQ(stock_range(usage_of(1, 1), Resource::cpu).target, 25);
  EXPECT_EQ(stock_range(usage_of(1, 1), Resource::memory).target, 262'144'000);
}

TEST(Stock, SplitsItsFloorsAmongContainers) {
  EXPECT_EQ(stock_range(usage_of(1, 1), Resource::memory, 2).target, 125 * mebibyte);
}

TEST(Stock, AfterOneDayItsUpperBoundIsDouble) {
  EXPECT_EQ(stock_range(usage_of(100, 1), Resource::cpu), (Range{125, 126, 252}));
}

TEST(Stock, AnOomKillRaisesMemoryOnce) {
  StockModel model;
  model.add_oom_kill(1, gibibyte, noon);
  const Amount raised = must(model.estimate(Resource::memory, 1)).target;
  model.add_oom_kill(1, gibibyte, noon + 1min);
  EXPECT_THAT(raised, between(gibibyte * 138 / 100, gibibyte * 146 / 100));
  EXPECT_EQ(must(model.estimate(Resource::memory, 1)).target, raised);
}

TEST(Stock, OldLoadFadesOverMonths) {
  History history = steady(24h, usage_of(4000, 4000));
  live(history, noon, noon + 40 * 24h, [](Timestamp) { return usage_of(100, 1024); });
  EXPECT_EQ(must(history.stock.estimate(Resource::cpu, 1)).target, 126);
  EXPECT_EQ(must(history.stock.estimate(Resource::memory, 1)).target, 1238659775);
}

// What a release of Davit wrote. It must be read for as long as anyone may upgrade from that.
constexpr std::string_view version_1 =
    R"({"namespace":"shop","kind":"Deployment","name":"web","group":"apps","container":"app",)"
    R"("firstSeen":1741002600,"lastSeen":1741003200,)"
    R"("hours":"G2EHAAIAUBpQGlAasHCwcBxhBwABAEgeSB5IHrBwsHA=",)"
    R"("steps":"To1YAAEAAAAAAMhCAACWTU+NWAABAAAAAADIQgAAlk1QjVgAAQAAAAAASEMAAJZN",)"
    R"("stock":{"first":1741002600,"last":1741003200,"minutes":1.5E1,)"
    R"("cpu":{"reference":1741002600,"from":8,"weights":"eyeAPwAAAAAAAAAAAAAAAAAAAAAAAAAAHJ4APw=="},)"
    R"("memory":{"reference":1741089000,"from":19,"weights":"AAAAAAAAAAAAAAAAAAAAAAAAgD8="}},)"
    R"("oomKill":{"at":1741003200,"bytes":419430400},"inherited":{"cpu":"150m","memory":"350Mi"}})";

History pinned() {
  History history;
  live(history, noon - 10min, noon + 5min,
       [](Timestamp at) { return usage_of(at < noon ? 100 : 200, 300); });
  history.record(OomKill{noon, 400 * mebibyte}, 1, 200 * mebibyte);
  history.inherited = {150, 350 * mebibyte};
  return history;
}

TEST(SavedHistory, Version1IsWrittenAndReadAsEver) {
  const Subject subject{"shop", "Deployment", "web", "apps"};
  EXPECT_EQ(history_version, "1");
  EXPECT_EQ(to_line(subject, "app", pinned()), version_1);

  const SavedHistory read = must(read_line(version_1));
  EXPECT_EQ(read.subject, subject);
  EXPECT_EQ(read.container, "app");
  EXPECT_EQ(read.history.timeline, pinned().timeline);
  EXPECT_EQ(read.history.first_seen, noon - 10min);
  for (const Policy policy : {Policy::davit, Policy::stock}) {
    EXPECT_EQ(advise(read.history, {.policy = policy, .now = noon}),
              advise(pinned(), {.policy = policy, .now = noon}));
  }
}

TEST(SavedHistory, TheLargestFitsItsLimit) {
  History history = pinned();
  live(history, noon, noon + 300h,
       [](Timestamp at) { return hour_of_day(at) % 2 == 0 ? Usage{0, 0} : Usage{1e7, 1e13}; });
  history.stock.histograms.memory.add(0, 1, noon + 300h);
  const std::string name(253, 'n');
  const std::string label(63, 'l');
  EXPECT_LT(
      to_line({label, "VerticalPodAutoscaler", name + label + name, name}, label, history).size(),
      longest_history_line);
}

TEST(SavedHistory, DamageIsRefusedOrHarmless) {
  EXPECT_THAT(error_of(read_line(R"({"hours": "AAAA"})")), HasSubstr("damaged"));
  EXPECT_TRUE(rc::check([] {
    std::string line(version_1);
    for (int count = 0; count < 3; ++count) {
      line[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, line.size()))] =
          *rc::gen::elementOf(std::string("09Az/-"));
    }
    auto read = read_line(line);
    if (!read) return;
    live(read->history, noon + 1h, noon + 2h, [](Timestamp) { return usage_of(1, 1); });
    RC_ASSERT(target_of(read->history, Resource::cpu, Horizon::hour) >= 10);
  }));
}

Json checkpoint(std::string_view version, std::string_view bucket, double weight) {
  return yaml(fmt::format(R"({{version: {}, totalSamplesCount: 10080,
      firstSampleStart: "2025-02-24T12:00:00Z", lastSampleStart: "2025-03-03T12:00:00Z",
      cpuHistogram: {{referenceTimestamp: "2024-12-01T00:00:00Z", totalWeight: {:e}, bucketWeights: {{"8": 10000}}}},
      memoryHistogram: {{referenceTimestamp: "2025-03-03T00:00:00Z", totalWeight: 7, bucketWeights: {{"{}": 10000}}}}}})",
                          version, weight, bucket));
}

TEST(Checkpoint, GivesWhatTheStockRecommenderWould) {
  const History history = must(read_checkpoint(checkpoint("v3", "37", 1.5e32)));
  EXPECT_EQ(history.inherited, (Amounts{126, 1238659775}));
  EXPECT_EQ(confidence_in(history), Confidence::high);
  const History saved = must(read_line(to_line({}, "app", history))).history;
  EXPECT_EQ(must(saved.stock.estimate(Resource::cpu, 1)).target, 126);
}

TEST(Checkpoint, IsOutgrown) {
  History history = must(read_checkpoint(checkpoint("v3", "37", 1000)));
  live(history, noon, noon + 24h, [](Timestamp) { return usage_of(20, 100); });
  EXPECT_EQ(target_of(history, Resource::cpu), 126);
  live(history, noon + 24h, noon + 169h, [](Timestamp) { return usage_of(20, 100); });
  EXPECT_LT(target_of(history, Resource::memory), 110 * mebibyte);
}

TEST(Checkpoint, ABadOneIsRefused) {
  EXPECT_THAT(error_of(read_checkpoint(checkpoint("v2", "37", 1))), HasSubstr("v3"));
  EXPECT_THAT(error_of(read_checkpoint(checkpoint("v3", "176", 1))), HasSubstr("not a bucket"));
  EXPECT_THAT(error_of(read_checkpoint(checkpoint("v3", "37", -1.5))), HasSubstr("negative"));
}

TEST(History, ASmallKillLeavesWhatALargeOneTaught) {
  History history;
  history.record(OomKill{noon - 48h, 4 * gibibyte}, 1, 0);
  history.record(OomKill{noon, 200 * mebibyte}, 2, 0);
  EXPECT_GT(must(advise(history, {.now = noon}).memory).target, 4 * gibibyte);
}

TEST(Ledger, KeepsACustomOwnerForTenTimesAsLongAsItLived) {
  const Subject cluster{"shop", "StrimziPodSet", "kafka", "core.strimzi.io"};
  Ledger ledger;
  ledger[{"shop", "TaskRun", "build-1", "tekton.dev"}]["app"] = steady(10min, usage_of(1, 1));
  ledger[cluster]["app"] = steady(48h, usage_of(1, 1));
  forget_departed(ledger, {}, noon + 3h);
  EXPECT_THAT(ledger, ElementsAre(testing::Key(cluster)));
  forget_departed(ledger, {}, noon + 11 * 24h);
  EXPECT_THAT(ledger, IsEmpty());
}

TEST(Ledger, ForgetsWhatHasLeftUnlessAVpaWantsIt) {
  const Subject job{"shop", "Job", "once"};
  const Subject nightly{"shop", "CronJob", "nightly"};
  const Subject asleep{"shop", "Deployment", "asleep"};
  Ledger ledger;
  for (const Subject& subject : {job, nightly, asleep})
    ledger[subject]["app"] = steady(1h, usage_of(1, 1));
  forget_departed(ledger, {asleep}, noon + 48h);
  EXPECT_EQ(ledger.size(), 2U);
  forget_departed(ledger, {asleep}, noon + 30 * 24h);
  EXPECT_THAT(ledger, ElementsAre(testing::Key(asleep)));
}

}  // namespace
}  // namespace davit::rightsizing
