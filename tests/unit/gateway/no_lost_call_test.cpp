#include "gateway/fixture.hpp"

namespace davit::gateway {
namespace {

using GatewayDeadline = GatewayFixture;
using GatewayRetry = GatewayFixture;
using GatewayQueue = GatewayFixture;
using GatewayLoad = GatewayFixture;
using GatewayDrain = GatewayFixture;

constexpr std::string_view from_the_watchdog = "X-OpenFaaS-Internal: of-watchdog\r\n";

Task<bool> accepts(net::Address address) {
  co_return (co_await net::connect(address, never)).has_value();
}

TEST_F(GatewayDeadline, LateReplyIs504AndNamesTheLimit) {
  live.traffic = {.deadline = 50ms, .deadline_setting = "exec_timeout"};
  start();
  const Message reply = call().read_message();
  EXPECT_EQ(reply.status(), 504);
  EXPECT_EQ(reply.body, "fn.ns did not reply within 50ms, its exec_timeout\n");
}

TEST_F(GatewayDeadline, DefaultLimitSaysHowToRaiseIt) {
  live.traffic.deadline = 50ms;
  start();
  EXPECT_THAT(call().read_message().body, HasSubstr("the default deadline; set exec_timeout"));
}

TEST_F(GatewayDeadline, ReplyThatOutlastsItIsAborted) {
  live.traffic.deadline = 500ms;
  start();
  Peer caller = call();
  const Peer replica = take_call(first);
  replica.send(fmt::format("{}4\r\nhalf\r\n", chunked_reply));
  EXPECT_THAT(caller.read_to_end(), testing::EndsWith("half\r\n"));
}

TEST_F(GatewayRetry, PostThatAReplicaHasReceivedNeverRunsTwice) {
  live.replicas.push_back(replica_at(second));
  start();
  Peer caller = post("pay");
  take_call(first).close();
  const Message reply = caller.read_message();
  EXPECT_EQ(reply.status(), 502);
  EXPECT_THAT(reply.body, HasSubstr("no reply from a replica of fn.ns"));
  EXPECT_FALSE(first.has_caller() || second.has_caller());
}

TEST_F(GatewayRetry, PostThatAKeptConnectionHasTakenInNeverRunsTwice) {
  start();
  Peer caller = call();
  Peer replica = take_call(first);
  replica.reply(200);
  caller.read_message();
  caller.request("POST /function/fn", "", "pay");
  EXPECT_EQ(replica.read_message().body, "pay");
  replica.close();
  EXPECT_EQ(caller.read_message().status(), 502);
  EXPECT_FALSE(first.has_caller());
}

TEST_F(GatewayRetry, PostThatMeetsAClosedConnectionIsSentAgain) {
  start();
  Peer caller(address);
  for (int round = 0; round < 50; ++round) {
    caller.request("POST /function/fn", "", std::to_string(round));
    Peer replica = first.accept();
    echo(replica);
    replica.close();  // Although its reply has promised to keep the connection.
    ASSERT_EQ(caller.read_message().body, std::to_string(round));
  }
}

TEST_F(GatewayRetry, GetGoesElsewhereButOnlyAFewTimes) {
  live.replicas.push_back(replica_at(second));
  start();
  Peer caller = call();
  take_call(first).close();
  take_call(second).reply(200, "second");
  EXPECT_EQ(caller.read_message().body, "second");

  Peer poison = call();  // On the other worker, whose turns start afresh.
  for (const Port* port : {&first, &second, &first}) take_call(*port).close();
  EXPECT_EQ(poison.read_message().status(), 502);
}

TEST_F(GatewayRetry, ReplicaThatRefusesIsAvoidedUntilItAnswers) {
  const Port down(Port::State::closed);
  live.replicas = {replica_at(down), replica_at(second)};
  start();
  Peer caller = post("kept");
  Peer replica = second.accept();
  echo(replica);
  EXPECT_EQ(caller.read_message().body, "kept");
  EXPECT_TRUE(shows(R"(davit_replicas_ejected{function_name="fn.ns"} 1)"));
  down.open();
  EXPECT_TRUE(shows(R"(davit_replicas_ejected{function_name="fn.ns"} 0)"));
}

TEST_F(GatewayRetry, SilentReplicaIsLeftWithinSecondsButASlowOneIsNot) {
  live.replicas.push_back(replica_at(second));
  start();
  Peer patient = call();
  const Peer slow = take_call(first);
  Peer caller = call();
  const Peer dead = take_call(second);
  dead.go_silent();
  const Instant died = Clock::now();
  const Peer stand_in = take_call(first);
  EXPECT_LT(Clock::now() - died, 3s);
  stand_in.reply(200, "elsewhere");
  EXPECT_EQ(caller.read_message().body, "elsewhere");
  slow.reply(200, "slow");
  EXPECT_EQ(patient.read_message().body, "slow");
}

TEST_F(GatewayRetry, LastReplicaIsTriedUntilItAccepts) {
  const Port late(Port::State::closed);
  live.replicas = {replica_at(late)};
  start();
  Peer caller = post("kept");
  ASSERT_TRUE(shows(R"(davit_replicas_ejected{function_name="fn.ns"} 1)"));
  late.open();
  Peer replica = late.accept();
  if (replica.at_end()) replica = late.accept();  // That was the check of whether it answers.
  echo(replica);
  EXPECT_EQ(caller.read_message().body, "kept");
}

TEST_F(GatewayRetry, CallThatAWatchdogTurnsAwayGoesToAnotherReplica) {
  live.replicas.push_back(replica_at(second));
  start();
  Peer caller = call("POST /function/fn", "Transfer-Encoding: chunked\r\n");
  caller.send("5\r\nhalf \r\n");
  Peer busy = first.accept();
  busy.read_through("half \r\n");
  busy.reply(429, "busy", from_the_watchdog);
  Peer idle = second.accept();
  caller.send("4\r\nrest\r\n0\r\n\r\n");
  echo(idle);
  EXPECT_EQ(caller.read_message().body, "half rest");
}

TEST_F(GatewayRetry, HandlersOwn429IsPassedOn) {
  start();
  for (const auto* headers : {"", "X-OpenFaaS-Internal: proxy\r\n"}) {
    Peer caller = post("once");
    take_call(first).reply(429, "slow down", headers);
    EXPECT_EQ(caller.read_message().body, "slow down");
  }
}

TEST_F(GatewayRetry, TurnedAwayCallTooLargeToKeepGetsTheGatewaysOwn429) {
  start();
  Peer caller = post(std::string(70'000, 'x'));
  take_call(first).reply(429, "busy", from_the_watchdog);
  const Message reply = caller.read_message();
  EXPECT_EQ(reply.status(), 429);
  EXPECT_EQ(reply["X-OpenFaaS-Internal"], "proxy") << "a handler that passes it on has run";
  EXPECT_EQ(reply["Retry-After"], "1");
}

TEST_F(GatewayRetry, TurnedAwayCallStopsTryingAtTheLongestWait) {
  options.limits.max_wait = 0s;
  live.replicas.push_back(replica_at(second));
  start();
  Peer caller = post("once");
  take_call(first).reply(429, "busy", from_the_watchdog);
  EXPECT_EQ(caller.read_message().status(), 429);
  EXPECT_FALSE(second.has_caller());
}

TEST_F(GatewayQueue, CallAtZeroWakesTheFunctionAndWaitsForAnAddress) {
  live.pools = {{}};
  live.replicas.clear();
  start();
  Peer caller = post("first");
  ASSERT_TRUE(eventually([&] { return woken.load(); }));
  live.pools = {{.desired = 1, .available = 1}};
  publish();
  live.replicas = {replica_at(first)};
  publish();
  Peer replica = first.accept();
  echo(replica);
  EXPECT_EQ(caller.read_message().body, "first");
}

TEST_F(GatewayQueue, StartingReplicaServesOnceItPassesTheGatewaysOwnProbe) {
  live.traffic.ready_path = "/ready";
  live.replicas = {replica_at(first, Replica::Phase::starting)};
  start();
  Peer caller = post("early");
  for (const int status : {503, 200}) {
    Peer probe = first.accept();
    EXPECT_EQ(probe.read_message().start_line(), "GET /ready HTTP/1.1");
    probe.reply(status);
  }
  Peer replica = first.accept();
  echo(replica);
  EXPECT_EQ(caller.read_message().body, "early");
  EXPECT_FALSE(woken);
}

TEST_F(GatewayQueue, CallBeyondTheLimitIs429WithRetryAfter) {
  options.limits.max_waiting = 2;
  live.replicas.clear();
  start();
  std::array waiting = {call(), call()};
  ASSERT_TRUE(comes_to_have_waiting(2));
  const Message reply = call().read_message();
  EXPECT_EQ(reply.status(), 429);
  EXPECT_EQ(reply["Retry-After"], "1");
  EXPECT_EQ(reply.body, "2 calls are already waiting for fn.ns\n");
  waiting[0].close();
  EXPECT_TRUE(comes_to_have_waiting(1)) << "a caller that leaves gives up its place";
}

TEST_F(GatewayQueue, WaitIsLimited) {
  options.limits.max_wait = 30ms;
  live.replicas.clear();
  start();
  const Message reply = call().read_message();
  EXPECT_EQ(reply.status(), 503);
  EXPECT_THAT(reply.body, HasSubstr("no replica of fn.ns became ready within 30ms"));
}

TEST_F(GatewayQueue, CallersAreToldWhyAFunctionCannotStart) {
  live.replicas.clear();
  live.trouble = "the image cannot be pulled";
  start();
  const Message reply = call().read_message();
  EXPECT_EQ(reply.status(), 503);
  EXPECT_EQ(reply.body, "fn.ns cannot start: the image cannot be pulled\n");
}

TEST_F(GatewayQueue, RemovingAFunctionRefusesWaitingCallsAndFinishesRunningOnes) {
  live.traffic.max_inflight = 1;
  start();
  Peer running = call();
  const Peer replica = take_call(first);
  Peer waiting = call();
  ASSERT_TRUE(comes_to_have_waiting(1));
  control.run([&] { catalog.erase(live.key); });
  EXPECT_EQ(waiting.read_message().status(), 404);
  replica.reply(200);
  EXPECT_EQ(running.read_message().status(), 200);
}

TEST_F(GatewayQueue, MaxInflightHoldsAcrossWorkersAndCallsKeepTheirOrder) {
  live.traffic.max_inflight = 1;
  start();
  std::vector<Peer> callers;
  callers.push_back(post("0"));
  Peer replica = first.accept();
  for (int count = 1; count <= 3; ++count) {
    callers.push_back(post(std::to_string(count)));
    ASSERT_TRUE(comes_to_have_waiting(count));
  }
  for (int turn = 0; turn <= 3; ++turn) {
    EXPECT_EQ(replica.read_message().body, std::to_string(turn));
    EXPECT_FALSE(first.has_caller());
    replica.reply(200);
    EXPECT_EQ(callers[turn].read_message().status(), 200);
  }
}

TEST_F(GatewayQueue, WaitingCallTakesANewReplicaRatherThanStayBehindABusyOne) {
  live.traffic.max_inflight = 1;
  start();
  const Peer slow = call();
  const Peer busy = take_call(first);
  Peer quick = post("quick");
  ASSERT_TRUE(comes_to_have_waiting(1));
  const CallCount count = control.run([&] { return gateway->counts().at(0); });
  EXPECT_EQ(count.in_flight, 2);
  EXPECT_THAT(count.busy_replicas, ElementsAre(testing::Pair(live.replicas[0].name, 1)));

  live.replicas.push_back(replica_at(second));
  publish();
  Peer fresh = second.accept();
  echo(fresh);
  EXPECT_EQ(quick.read_message().body, "quick");
}

/// A replica that answers by itself, and notes the body of each call.
struct Recorder {
  explicit Recorder(std::string pool_name) {
    UniqueFd listener = must(net::listen_on({"127.0.0.1", 0}));
    replica = {.name = pool_name,
               .pool = std::move(pool_name),
               .ip = "127.0.0.1",
               .port = net::local_address(listener.get()).port,
               .phase = Replica::Phase::ready};
    thread.start(http::Server::accept(std::move(listener), {&server}));
  }
  ~Recorder() {
    thread.cancel_tasks();
    thread.start(server.drain(Clock::now())).get();
  }

  Task<> note(http::Exchange& exchange) {
    bodies.push_back((co_await exchange.body().read_all(100, never)).value_or(""));
    co_await exchange.respond({});
  }

  LoopThread thread;
  http::Server server{thread.loop(), std::bind_front(&Recorder::note, this)};
  Replica replica;
  Strings bodies;
};

TEST_F(GatewayLoad, ConcurrentPostsRunOnceEachAndKeepTheirSharesWhileRoutesChange) {
  Recorder solar("solar");
  Recorder battery("battery");
  live.pools = {{.name = "solar", .weight = 70}, {.name = "battery", .weight = 30}};
  live.replicas = {solar.replica, battery.replica};
  start();
  std::vector<std::future<void>> callers(4);
  std::atomic<int> next_id = 0;
  for (auto& done : callers) {
    done = std::async(std::launch::async, [&] {
      Peer caller(address);
      for (int id = next_id++; id < 1000; id = next_id++) {
        caller.request("POST /function/fn", "", std::to_string(id));
        EXPECT_EQ(caller.read_message().status(), 200);
      }
    });
  }
  for (auto& done : callers) {
    while (done.wait_for(1ms) == std::future_status::timeout) {
      live.replicas[0].weight ^= 1;
      publish();
    }
    done.get();
  }

  Strings ran = solar.thread.run([&] { return solar.bodies; });
  EXPECT_NEAR(static_cast<double>(ran.size()), 700, 20);
  std::ranges::copy(battery.thread.run([&] { return battery.bodies; }), std::back_inserter(ran));
  EXPECT_EQ(ran.size(), 1000U);
  EXPECT_EQ(std::set(ran.begin(), ran.end()).size(), 1000U);
}

TEST_F(GatewayDrain, LeavingReplicaFinishesItsCallAndAKeptConnectionMovesOn) {
  start();
  Peer caller = call();
  const Peer old = take_call(first);
  live.replicas = {replica_at(first, Replica::Phase::leaving), replica_at(second)};
  publish();
  old.reply(200, "old");
  EXPECT_EQ(caller.read_message().body, "old");
  caller.request("GET /function/fn");
  take_call(second).reply(200, "new");
  EXPECT_EQ(caller.read_message().body, "new");
}

TEST_F(GatewayDrain, StopsAcceptingAndFinishesCallsUnderWay) {
  start();
  Peer caller = call();
  const Peer replica = take_call(first);
  auto drained = control.start(gateway->drain(after(20s)));
  EXPECT_TRUE(eventually([&] { return !control.start(accepts(address)).get(); }));
  replica.reply(200, "done");
  const Message reply = caller.read_message();
  EXPECT_EQ(reply.body, "done");
  EXPECT_EQ(reply["Connection"], "close");
  drained.get();
}

TEST_F(GatewayDrain, CallOnAConnectionLastUsedForManagementIsStillServed) {
  start();
  Peer caller = call("GET /system/info");
  caller.read_message();
  auto drained = control.start(gateway->drain(after(20s)));
  // Idle workers would stop within this time, were they not kept for such a call.
  ASSERT_EQ(drained.wait_for(100ms), std::future_status::timeout);
  caller.request("POST /function/fn", "", "late");
  Peer replica = first.accept();
  echo(replica);
  EXPECT_EQ(caller.read_message().body, "late");
  drained.get();
}

TEST_F(GatewayDrain, GatewayMayBeDestroyedBeforeItsCatalogAndInMidDrain) {
  start();
  Peer caller = call();
  const Peer replica = take_call(first);
  auto drained = control.start(gateway->drain(never));
  ASSERT_EQ(drained.wait_for(50ms), std::future_status::timeout);
  control.cancel_tasks();
  control.run([&] {
    gateway.reset();
    catalog.erase(live.key);
  });
  caller.read_to_end();
  EXPECT_TRUE(caller.was_reset());
}

}  // namespace
}  // namespace davit::gateway
