#include "workload/constraint.hpp"

#include <rapidcheck/gtest.h>

#include "support.hpp"
#include "workload/annotations.hpp"
#include "workload/counts.hpp"

namespace davit {
namespace {

std::vector<Constraint> parse_all(const Strings& texts) {
  std::vector<Constraint> constraints;
  for (const std::string& text : texts) constraints.push_back(must(parse_constraint(text)));
  return constraints;
}

std::string meaning_of(std::string_view text) {
  constexpr std::array tests = {"equals", "in", "not_in", "exists", "absent"};
  const Constraint constraint = must(parse_constraint(text));
  return fmt::format("{} {}({})", constraint.key, tests.at(std::to_underlying(constraint.test)),
                     join(constraint.values, "|"));
}

TEST(Constraint, EveryFormOfEqualityMeansTheSame) {
  for (const auto* text : {"a.io/k=v", "a.io/k==v", "a.io/k == v", " a.io/k = v ", "a.io/k\t==v"}) {
    EXPECT_EQ(meaning_of(text), "a.io/k equals(v)") << text;
  }
  EXPECT_THAT(must(parse_constraint("k=")).values, ElementsAre(""));
}

TEST(Constraint, SpacesAroundOtherOperatorsAreOptional) {
  EXPECT_EQ(meaning_of("k!=v"), "k not_in(v)");
  EXPECT_EQ(meaning_of("k != v"), "k not_in(v)");
  EXPECT_EQ(meaning_of("k in(a,b)"), "k in(a|b)");
  EXPECT_EQ(meaning_of("k notin ( a , b )"), "k not_in(a|b)");
  EXPECT_EQ(meaning_of("k"), "k exists()");
  EXPECT_EQ(meaning_of("!k"), "k absent()");
  EXPECT_EQ(meaning_of("! k"), "k absent()");
  EXPECT_EQ(meaning_of("in in (in)"), "in in(in)");
}

TEST(Constraint, SwarmNamesBecomeKubernetesLabels) {
  EXPECT_EQ(meaning_of("node.labels.disk == ssd"), "disk equals(ssd)");
  EXPECT_EQ(meaning_of("node.labels.node.role == x"), "node.role equals(x)");
  EXPECT_EQ(meaning_of("node.hostname != n1"), "kubernetes.io/hostname not_in(n1)");
  EXPECT_EQ(meaning_of("node.platform.os == Linux"), "kubernetes.io/os equals(linux)");
  EXPECT_EQ(meaning_of("node.platform.arch in (x86_64, aarch64)"),
            "kubernetes.io/arch in(amd64|arm64)");
}

TEST(Constraint, AnythingElseIsRefusedWithTheAcceptedForms) {
  for (const auto* text : {"",
                           "!",
                           "=v",
                           "k===v",
                           "k=a=b",
                           "k=a b",
                           "k=a,j=b",
                           "k > 1",
                           "k: v",
                           "k v",
                           "!k=v",
                           "k in a",
                           "k in ()",
                           "k in (a,)",
                           "k in (a",
                           "k not in (a)",
                           "k=\"v\"",
                           "node.role == worker",
                           "engine.labels.x == y",
                           "node.labels. == x"}) {
    EXPECT_THAT(error_of(parse_constraint(text)), HasSubstr("the accepted forms are k=v")) << text;
  }
}

TEST(Constraint, NodeWithoutTheLabelMeetsOnlyNegations) {
  for (const auto* text : {"k != v", "k notin (v)", "!k"}) {
    EXPECT_TRUE(must(parse_constraint(text)).met_by({})) << text;
  }
  for (const auto* text : {"k=v", "k=", "k in (v)", "k"}) {
    EXPECT_FALSE(must(parse_constraint(text)).met_by({})) << text;
  }
}

TEST(Constraint, ContradictionNamesBothSides) {
  EXPECT_THAT(error_of(check_consistent(parse_all({"k=a", "j=b", "k == b"}))),
              HasSubstr("\"k=a\" and \"k == b\" contradict each other"));
}

RC_GTEST_PROP(Constraint, SetIsRefusedExactlyWhenNoNodeCouldMeetIt, ()) {
  const Strings forms = {"k=a", "k=b", "k=",         "k!=a",       "k!=b",
                         "k",   "!k",  "k in (a,b)", "k in (b,c)", "k notin (a,c)"};
  const auto count = *rc::gen::inRange<std::size_t>(1, 5);
  const auto constraints =
      parse_all(*rc::gen::container<Strings>(count, rc::gen::elementOf(forms)));
  std::vector<StringMap> nodes(1);
  for (const auto* value : {"", "a", "b", "c", "d"}) nodes.push_back({{"k", value}});
  RC_ASSERT(check_consistent(constraints).has_value() == explain_unmet(constraints, nodes).empty());
}

TEST(Constraint, UnmetOneIsNamedAsItWasWritten) {
  const std::vector<StringMap> nodes = {{{"gpu", "1"}}, {{"zone", "a"}}};
  EXPECT_EQ(explain_unmet(parse_all({"gpu"}), nodes), "");
  EXPECT_EQ(explain_unmet(parse_all({"gpu", "zone == b"}), nodes),
            "no node meets the constraint \"zone == b\"");
  EXPECT_EQ(explain_unmet(parse_all({"gpu", "zone=a"}), nodes),
            "no node meets the constraints \"gpu\" and \"zone=a\" together");
}

struct ReadPools {
  explicit ReadPools(std::string_view annotation, const Strings& constraints = {}) {
    workload.placement.constraints = parse_all(constraints);
    const Json text(annotation);
    read_pools(Field(text, problems), workload);
  }
  std::string errors() const { return error_of(problems.verdict()); }

  Workload workload{.key = {"ns", "fn"}};
  Problems problems;
};

TEST(Pools, WorkloadWithoutAnyHasOneWithNoName) {
  for (const auto* annotation : {"", "[]"}) {
    const ReadPools read(annotation);
    ASSERT_EQ(read.workload.pools.size(), 1U);
    EXPECT_EQ(deployment_name(read.workload.key, read.workload.pools[0].name), "fn");
  }
}

TEST(Pools, EveryKeyIsRead) {
  const ReadPools read(
      "- {name: a, constraints: [zone != b], profile: 'p, q', replicas: 2, weight: 70, image: "
      "i}\n- {name: b}");
  ASSERT_EQ(read.errors(), "");
  const Pool& first = read.workload.pools.at(0);
  EXPECT_EQ(first.placement.constraints, parse_all({"zone != b"}));
  EXPECT_THAT(first.placement.profiles, ElementsAre("p", "q"));
  EXPECT_EQ(first.replicas, 2);
  EXPECT_EQ(first.weight, 70);
  EXPECT_EQ(first.image, "i");
  EXPECT_EQ(read.workload.pools.at(1).weight, 100);
  EXPECT_EQ(read.workload.pools.at(1).replicas, std::nullopt);
}

TEST(Pools, MistakesAreErrors) {
  const StringMap mistakes = {
      {"[{name: a, constraint: [x]}]", "did you mean \"constraints\"?"},
      {"[{name: a}, {name: a}]", "two pools are named \"a\""},
      {"[{weight: 1}]", "name: is required"},
      {"[{name: A}]", "cannot name a Deployment"},
      {fmt::format("[{{name: {}}}]", std::string(61, 'a')), "cannot name a Deployment"},
      {"[{name: a, weight: -1}]", "is not a whole number"},
      {"[{name: a, weight: 0}]", "every pool has weight 0"},
      {"[{name: a, constraints: [zone=b]}]", "contradict each other"},
      {"{name: a}", "expected a list"},
      {"[{name: a", "of the list"}};
  for (const auto& [annotation, message] : mistakes) {
    EXPECT_THAT(ReadPools(annotation, {"zone=a"}).errors(), HasSubstr(message)) << annotation;
  }
}

TEST(Counts, NewPoolsShareTheCapacityThatTheyReplace) {
  const Workload workload{.pools = {{.weight = 70}, {.weight = 30}, {.replicas = 5, .weight = 0}}};
  EXPECT_EQ(starting_count(workload, workload.pools[0], std::nullopt), 1);
  EXPECT_EQ(starting_count(workload, workload.pools[0], 9), 7);
  EXPECT_EQ(starting_count(workload, workload.pools[1], 9), 3);
  EXPECT_EQ(starting_count(workload, workload.pools[1], 0), 0);
  EXPECT_EQ(starting_count(workload, workload.pools[2], 9), 5);
}

TEST(Counts, NewBoundsMoveTheCountOnlyAsFarAsTheyMust) {
  Workload workload{.scaling = {.min = 2, .max = 6}};
  EXPECT_EQ(rebounded_count(workload, {}, 5), 5);
  EXPECT_EQ(rebounded_count(workload, {}, 9), 6);
  EXPECT_EQ(rebounded_count(workload, {}, 0), 2);
  workload.scaling.may_sleep = true;
  EXPECT_EQ(rebounded_count(workload, {}, 0), 0);
}

}  // namespace
}  // namespace davit
