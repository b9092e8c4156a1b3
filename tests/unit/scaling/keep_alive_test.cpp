#include "scaling/keep_alive.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "scaling/replay.hpp"

namespace davit::scaling {
namespace {

constexpr Minute hour = 60;
constexpr Minute day = 24 * hour;

using Minutes = std::vector<Minute>;
using Trace = std::vector<std::int64_t>;

void call_after(KeepAlive& policy, Minute gap) {
  policy.record_call(policy.last_call().value_or(0) + gap);
}

void run_timer(KeepAlive& policy, Minute period, Minute duration) {
  for (Minute elapsed = 0; elapsed < duration; elapsed += period) call_after(policy, period);
}

KeepAlive timer(Minute period, Minute duration) {
  KeepAlive policy;
  run_timer(policy, period, duration);
  return policy;
}

Minute random_gap(std::minstd_rand& random, Minute longest) {
  return 1 + static_cast<Minute>(random()) % longest;
}

bool warm_after(const KeepAlive& policy, Minute gap) {
  return policy.warm(policy.last_call().value_or(0) + gap);
}

// The minutes, counted from the last call, that would be warm if no call came.
Minutes warm_minutes(const KeepAlive& policy) {
  Minutes minutes;
  for (Minute gap = 1; gap <= day + 3 * hour; ++gap) {
    if (warm_after(policy, gap)) minutes.push_back(gap);
  }
  return minutes;
}

Trace trace_with_calls_at(std::initializer_list<std::size_t> minutes, std::size_t length) {
  Trace calls(length);
  for (const std::size_t minute : minutes) ++calls.at(minute);
  return calls;
}

// Appends a valid checksum, to reach the checks behind it.
std::string sealed(const std::string& text) {
  std::uint32_t hash = 2166136261U;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 16777619U;
  return text + std::to_string(hash);
}

TEST(KeepAlive, IsColdWithoutHistory) {
  const KeepAlive policy;
  EXPECT_FALSE(policy.warm(0));
  EXPECT_FALSE(policy.warm(1));
  EXPECT_FALSE(policy.last_call());
}

TEST(KeepAlive, IsWarmUpToTheLastCall) {
  const KeepAlive policy = timer(hour, day);
  EXPECT_EQ(policy.last_call(), day);
  EXPECT_TRUE(policy.warm(day));
  EXPECT_TRUE(policy.warm(-1));
}

TEST(KeepAlive, KeepsANewFunctionBriefly) {
  KeepAlive policy;
  policy.record_call(1000);
  EXPECT_TRUE(warm_after(policy, 1));
  EXPECT_TRUE(warm_after(policy, 15));
  EXPECT_LT(warm_minutes(policy).back(), hour);
}

TEST(KeepAlive, IgnoresRepeatedAndOlderMinutes) {
  KeepAlive policy = timer(hour, day);
  const std::string before = policy.save();
  policy.record_call(day);
  policy.record_call(day - 5);
  EXPECT_EQ(policy.save(), before);
}

TEST(KeepAlive, PreWarmsAnHourlyTimer) {
  const KeepAlive policy = timer(hour, 5 * day);
  EXPECT_FALSE(warm_after(policy, 30));
  EXPECT_TRUE(warm_after(policy, hour));
  EXPECT_LT(warm_minutes(policy).size(), 50U);
}

TEST(KeepAlive, PreWarmsADailyTimerThatDriftsByAMinute) {
  const KeepAlive policy = timer(day, 4 * day);
  EXPECT_FALSE(warm_after(policy, 12 * hour));
  for (const Minute gap : {day - 1, day, day + 1}) EXPECT_TRUE(warm_after(policy, gap)) << gap;
}

TEST(KeepAlive, DoesNotRestartBetweenFrequentCalls) {
  const KeepAlive policy = timer(5, 3 * day);
  for (Minute gap = 1; gap <= 5; ++gap) EXPECT_TRUE(warm_after(policy, gap)) << gap;
}

TEST(KeepAlive, CoversIrregularCalls) {
  std::minstd_rand random(1);  // NOLINT(bugprone-random-generator-seed)
  KeepAlive policy;
  for (int call = 0; call < 100; ++call) call_after(policy, random_gap(random, 90));
  for (Minute gap = 1; gap <= 90; ++gap) EXPECT_TRUE(warm_after(policy, gap)) << gap;
}

TEST(KeepAlive, ReleasesABusyFunctionThatFallsSilent) {
  EXPECT_LT(warm_minutes(timer(1, 2 * day)).back(), hour);
}

TEST(KeepAlive, DoesNotWaitForAWeeklyTimer) {
  EXPECT_LT(warm_minutes(timer(7 * day, 70 * day)).size(), 10U);
}

TEST(KeepAlive, LearnsANewPeriodWithinThreeCalls) {
  KeepAlive policy = timer(1, 3 * day);
  ASSERT_FALSE(warm_after(policy, 6 * hour));
  run_timer(policy, 6 * hour, 18 * hour);
  EXPECT_TRUE(warm_after(policy, 6 * hour));
}

TEST(KeepAlive, ForgetsAPeriodThatStopped) {
  KeepAlive policy = timer(hour, 5 * day);
  run_timer(policy, 6 * hour, 40 * day);
  EXPECT_FALSE(warm_after(policy, hour));
  EXPECT_TRUE(warm_after(policy, 6 * hour));
}

TEST(KeepAlive, RemembersAPeriodAcrossALongPause) {
  KeepAlive policy = timer(6 * hour, 5 * day);
  call_after(policy, 365 * day);
  EXPECT_TRUE(warm_after(policy, 6 * hour));
}

TEST(KeepAlive, AcceptsExtremeMinutes) {
  constexpr Minute latest = std::numeric_limits<Minute>::max();
  KeepAlive policy;
  policy.record_call(std::numeric_limits<Minute>::min());
  EXPECT_FALSE(policy.warm(latest));
  policy.record_call(latest);
  EXPECT_EQ(KeepAlive::load(policy.save()).value().last_call(), latest);
}

TEST(KeepAliveState, EmptyHistoryRoundTrips) {
  EXPECT_FALSE(KeepAlive::load(KeepAlive{}.save()).value().last_call());
}

TEST(KeepAliveState, ReloadingAfterEveryCallChangesNoDecision) {
  std::minstd_rand random(2);  // NOLINT(bugprone-random-generator-seed)
  KeepAlive original;
  KeepAlive reloaded;
  for (int call = 0; call < 400; ++call) {
    const Minute gap = random_gap(random, call % 10 == 0 ? 5 * hour : 5);
    call_after(original, gap);
    call_after(reloaded, gap);
    reloaded = KeepAlive::load(reloaded.save()).value();
    ASSERT_EQ(warm_minutes(reloaded), warm_minutes(original)) << call;
  }
  EXPECT_EQ(reloaded.save(), original.save());
}

TEST(KeepAliveState, StaysOneShortLineHoweverVariedTheGaps) {
  std::minstd_rand random(3);  // NOLINT(bugprone-random-generator-seed)
  KeepAlive policy;
  for (int call = 0; call < 1000; ++call) {
    call_after(policy, random_gap(random, 300));
    ASSERT_LE(policy.save().size(), 2048U);
  }
  const std::string saved = policy.save();
  EXPECT_TRUE(saved.starts_with("1 "));
  EXPECT_EQ(saved.find_first_not_of("0123456789 "), std::string::npos);
  EXPECT_TRUE(KeepAlive::load(saved));
}

TEST(KeepAliveState, RejectsTruncatedOrAlteredText) {
  const std::string saved = timer(5, day).save();
  for (std::size_t at = 0; at < saved.size(); ++at) {
    std::string altered = saved;
    altered[at] = altered[at] == '1' ? '2' : '1';
    EXPECT_FALSE(KeepAlive::load(altered)) << altered;
    EXPECT_FALSE(KeepAlive::load(saved.substr(0, at))) << at;
  }
}

TEST(KeepAliveState, RejectsAnUnknownVersion) {
  EXPECT_TRUE(KeepAlive::load(sealed("1 900 1 60 500 1 60 ")));
  EXPECT_FALSE(KeepAlive::load(sealed("2 900 1 60 500 1 60 ")));
}

TEST(KeepAliveState, RejectsImpossibleValuesBehindAValidChecksum) {
  for (const char* text : {
           "1 soon 0 0 ",                  // not a number
           "1 99999999999999999999 0 0 ",  // minute overflows
           "1 900 4000000000 ",            // too many buckets
           "1 900 2 60 500 ",              // bucket missing
           "1 900 1 0 500 0 ",             // gap of zero
           "1 900 1 9999 500 0 ",          // gap too long
           "1 900 2 60 500 30 500 0 ",     // gaps out of order
           "1 900 1 60 -5 0 ",             // negative weight
           "1 900 1 60 4000000000 0 ",     // weight too large
           "1 900 0 4000000000 ",          // too many pending gaps
           "1 900 0 1 9999 ",              // pending gap too long
           "1 900 0 0 7 ",                 // extra field
       }) {
    EXPECT_FALSE(KeepAlive::load(sealed(text))) << text;
  }
}

TEST(Replay, DecisionsUseEarlierMinutesOnly) {
  const Trace calls = trace_with_calls_at({5, 65, 125, 126, 185, 245, 305}, 360);
  const std::vector<bool> expected = keep_alive_decisions(calls);
  ASSERT_EQ(expected.size(), calls.size());
  for (std::ptrdiff_t now = 0; now < std::ssize(calls); now += 5) {
    Trace other_future = calls;
    std::transform(calls.begin() + now, calls.end(), other_future.begin() + now,
                   [](std::int64_t count) { return 1 - count; });
    const std::vector<bool> actual = keep_alive_decisions(other_future);
    EXPECT_TRUE(std::equal(actual.begin(), actual.begin() + now + 1, expected.begin())) << now;
  }
}

TEST(Replay, FixedTimeoutCountsFromTheLatestCall) {
  EXPECT_EQ(fixed_decisions(Trace{0, 1, 3, 0, 0, 0}, 2),
            (std::vector<bool>{false, false, true, true, true, false}));
}

TEST(Replay, LearnedPolicyBeatsAFixedTimeoutOnADailyTimer) {
  Trace calls(11 * day + 1);
  for (std::size_t minute = 0; minute < calls.size(); minute += day) calls[minute] = 1;
  const KeepAliveScore learned = score(calls, keep_alive_decisions(calls));
  const KeepAliveScore fixed = score(calls, fixed_decisions(calls, 10));
  EXPECT_EQ(fixed.cold_calls, 11);
  EXPECT_LE(learned.cold_calls, 2);
  EXPECT_LE(learned.starts, fixed.starts);
}

TEST(Score, MatchesAWorkedExample) {
  // Minute 0 is history, 1 is kept, 3 is cold, 5 is a pre-warm in vain and 7 one that is used.
  const Trace calls{9, 0, 0, 3, 0, 0, 0, 2};
  const std::vector<bool> warm{false, true, false, false, false, true, false, true};
  EXPECT_EQ(score(calls, warm),
            (KeepAliveScore{.calls = 5, .cold_calls = 1, .idle_minutes = 3, .starts = 3}));
}

TEST(Score, ChargesTheGapThatSpansTheEndOfHistoryInFull) {
  const Trace calls = trace_with_calls_at({2, 4, 79}, 80);  // ten minutes of history
  EXPECT_EQ(score(calls, fixed_decisions(calls, 10)),
            (KeepAliveScore{.calls = 1, .cold_calls = 1, .idle_minutes = 10, .starts = 1}));
}

TEST(Score, IsZeroWithoutCallsAfterTheHistory) {
  const Trace calls = trace_with_calls_at({9}, 80);
  EXPECT_EQ(score(calls, fixed_decisions(calls, 10)), KeepAliveScore{});
  EXPECT_EQ(score({}, {}), KeepAliveScore{});
}

TEST(Score, MissingDecisionsAreCold) { EXPECT_EQ(score(Trace{1, 1, 1}, {}).cold_calls, 3); }

TEST(Score, AddsFieldByField) {
  KeepAliveScore total{1, 2, 3, 4};
  total += {10, 20, 30, 40};
  EXPECT_EQ(total, (KeepAliveScore{11, 22, 33, 44}));
}

}  // namespace
}  // namespace davit::scaling
