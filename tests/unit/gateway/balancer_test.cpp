#include "gateway/balancer.hpp"

#include <rapidcheck/gtest.h>

#include <deque>

#include "support.hpp"

namespace davit::gateway {
namespace {

Replica ready(std::string name, std::string pool = {}, int weight = default_weight) {
  return {.name = std::move(name),
          .pool = std::move(pool),
          .ip = "127.0.0.1",
          .phase = Replica::Phase::ready,
          .weight = weight};
}

LivePool pool(std::string name, int weight) { return {.name = std::move(name), .weight = weight}; }

Route route_of(std::vector<LivePool> pools, std::vector<Replica> replicas,
               const Route* previous = nullptr, const std::set<std::string>& proven = {}) {
  LiveWorkload live{.pools = std::move(pools), .replicas = std::move(replicas)};
  return build_route(std::make_shared<const LiveWorkload>(std::move(live)), previous, proven);
}

struct Dealer {
  Dealer(std::vector<LivePool> pools, std::vector<Replica> replicas)
      : route(route_of(std::move(pools), std::move(replicas))) {}

  /// The calls that each replica gets, when `at_once` of them are in flight at any time.
  std::vector<int> deal(int calls, std::size_t at_once = 1) {
    std::vector<int> counts(candidates.size());
    std::deque<std::size_t> in_flight;
    for (int call = 0; call < calls; ++call) {
      in_flight.push_back(must(balancer.pick(candidates)));
      ++counts[in_flight.back()];
      ++candidates[in_flight.back()].in_flight;
      if (in_flight.size() < at_once) continue;
      --candidates[in_flight.front()].in_flight;
      in_flight.pop_front();
    }
    return counts;
  }

  Route route;
  Balancer balancer{route};
  std::vector<Balancer::Candidate> candidates{route.targets.size()};
};

TEST(Balancer, PoolGetsItsWeightHoweverManyReplicasItHas) {
  Dealer dealer({pool("a", 70), pool("b", 30)},
                {ready("1", "a"), ready("2", "b"), ready("3", "b")});
  EXPECT_THAT(dealer.deal(1000), ElementsAre(700, 150, 150));
}

RC_GTEST_PROP(Balancer, SharesOfAThousandCallsAreWithinTwoPointsOfTheWeights, ()) {
  const auto weight = rc::gen::inRange(1, max_weight);
  const std::vector<LivePool> pools = {pool("a", *weight), pool("b", *weight)};
  const std::vector<Replica> replicas = {ready("1", "a"), ready("2", "b", *weight),
                                         ready("3", "b", *weight)};
  const auto counts =
      Dealer(pools, replicas).deal(1000, *rc::gen::element<std::size_t>(1, 2, 7, 64));

  const auto share = [](double part, double other) { return part / (part + other); };
  const double in_a = 1000 * share(pools[0].weight, pools[1].weight);
  RC_ASSERT(std::abs(counts[0] - in_a) <= 20);
  RC_ASSERT(std::abs(counts[1] - (1000 - in_a) * share(replicas[1].weight, replicas[2].weight)) <=
            20);
}

TEST(Balancer, SharesHoldWhenTheRouteChangesBetweenAnyTwoCalls) {
  Dealer dealer({pool("a", 70), pool("b", 30)},
                {ready("1", "a"), ready("2", "b"), ready("3", "b")});
  std::vector<int> counts(3);
  for (int call = 0; call < 100; ++call) {
    dealer.balancer = Balancer(dealer.route, &dealer.balancer);
    ++counts[must(dealer.balancer.pick(dealer.candidates))];
  }
  EXPECT_THAT(counts, ElementsAre(70, 15, 15));
}

TEST(Balancer, LightPoolsShareEvenlyAtOnceWhenAHeavyOneFails) {
  Dealer dealer({pool("a", 1000), pool("b", 1), pool("c", 1)},
                {ready("1", "a"), ready("2", "b"), ready("3", "c")});
  while (dealer.deal(1)[0] == 1) {
  }
  dealer.candidates[0].ejected = true;
  EXPECT_THAT(dealer.deal(100), ElementsAre(0, testing::Ge(49), testing::Ge(49)));
}

TEST(Balancer, EqualReplicasTakeTurnsWhenCallsComeOneAtATime) {
  EXPECT_THAT(Dealer({{}}, {ready("1"), ready("2"), ready("3")}).deal(6), ElementsAre(2, 2, 2));
}

TEST(Balancer, ReplicaWeightsCountEachReplica) {
  EXPECT_THAT(Dealer({{}}, {ready("1"), ready("2"), ready("3", "", 50)}).deal(1000),
              ElementsAre(400, 400, 200));
}

TEST(Balancer, AmongEqualsTheOneWithFewestInFlightIsPicked) {
  Dealer dealer({{}}, {ready("1"), ready("2"), ready("3")});
  dealer.candidates = {{.in_flight = 2}, {.in_flight = 1}, {.in_flight = 3}};
  EXPECT_THAT(dealer.deal(10), ElementsAre(0, 10, 0));
}

TEST(Balancer, PoolWithNoReadyReplicaGivesItsShareToTheOthers) {
  Dealer dealer({pool("a", 60), pool("b", 30), pool("c", 10)}, {ready("1", "b"), ready("2", "c")});
  EXPECT_THAT(dealer.deal(1000), ElementsAre(750, 250));
}

TEST(Balancer, DrainedReplicaOrPoolGetsNothingWhileAnotherCanServe) {
  Dealer dealer({pool("a", 90), pool("b", 10), pool("c", 0)},
                {ready("1", "a", 0), ready("2", "b"), ready("3", "c")});
  EXPECT_THAT(dealer.deal(100), ElementsAre(0, 100, 0));
  dealer.candidates[1].full = true;
  EXPECT_FALSE(dealer.balancer.pick(dealer.candidates)) << "the call waits instead";
}

TEST(Balancer, DrainedReplicasServeRatherThanNone) {
  EXPECT_THAT(Dealer({{}}, {ready("1", "", 0), ready("2", "", 0)}).deal(10), ElementsAre(5, 5));
}

TEST(Balancer, EjectedReplicaIsAvoidedUnlessItIsTheLast) {
  Dealer dealer({{}}, {ready("1"), ready("2", "", 0)});
  dealer.candidates[0].ejected = true;
  EXPECT_THAT(dealer.deal(10), ElementsAre(0, 10));
  dealer.candidates[1].ejected = true;
  EXPECT_THAT(dealer.deal(10), ElementsAre(10, 0));
}

TEST(Balancer, FullReplicaIsNeverPicked) {
  Dealer dealer({pool("a", 99), pool("b", 1)}, {ready("1", "a"), ready("2", "b")});
  dealer.candidates[0].full = true;
  EXPECT_THAT(dealer.deal(10), ElementsAre(0, 10));
  EXPECT_FALSE(Dealer({{}}, {}).balancer.pick({}));
}

TEST(Route, RetiringPoolStandsInForWhatTheNewOnesLack) {
  const std::vector<Replica> replicas = {ready("old"), ready("new", "a")};
  const auto with_available = [&](int count) {
    return Dealer({{.retiring = true}, {.name = "a", .desired = 2, .available = count}}, replicas)
        .deal(30);
  };
  EXPECT_THAT(with_available(1), ElementsAre(10, 20));
  EXPECT_THAT(with_available(2), ElementsAre(0, 30));
}

TEST(Route, TakesOnlyReplicasThatAreReadyOrProvenAndHaveAnAddress) {
  std::vector<Replica> replicas = {ready("leaving"), ready("starting"), ready("proven"),
                                   ready("no-address")};
  replicas[0].phase = Replica::Phase::leaving;
  replicas[1].phase = replicas[2].phase = Replica::Phase::starting;
  replicas[3].ip.clear();
  const Route route = route_of({{}}, replicas, nullptr, {"leaving", "proven"});
  ASSERT_EQ(route.targets.size(), 1U);
  EXPECT_EQ(route.targets[0].endpoint->name, "proven");
}

TEST(Route, ChangeOfWeightKeepsTheCountsOfAReplica) {
  const Route before = route_of({{}}, {ready("1")});
  const Route later = route_of({{}}, {ready("1", "", 5)}, &before);
  EXPECT_EQ(later.targets.at(0).endpoint, before.targets.at(0).endpoint);
  EXPECT_EQ(later.meter, before.meter);
}

}  // namespace
}  // namespace davit::gateway
