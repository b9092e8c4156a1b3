#include "support.hpp"

namespace davit {
namespace {

TEST(Field, ProblemNamesFileLineColumnAndPath) {
  Input input("spec:\n  ports:\n    - 80\n    - http\n");
  input.problems.set_file("app.yaml");
  for (const Field& port : input["spec"]["ports"].items()) port.integer(1, 65535);
  ASSERT_EQ(input.problems.all().size(), 1U);
  EXPECT_EQ(to_string(input.problems.all()[0]),
            "app.yaml:4:7: error: spec.ports[1]: \"http\" is not a whole number from 1 to 65535");
}

TEST(Field, MissingValueIsReportedAtItsParent) {
  Input input("a: 1\nspec:\n  name: x\n");
  input["spec"]["image"].required_text();
  EXPECT_THAT(input.errors(), ElementsAre("spec.image: is required"));
  EXPECT_EQ(input.problems.all().at(0).at, (Position{3, 3}));
}

TEST(Field, AbsentAndNullValuesReadAsEmptyWithNoProblem) {
  Input input("empty:");
  for (const Field& field : {input["empty"], input["absent"]["deeper"]}) {
    EXPECT_EQ(field.text(), "");
    EXPECT_THAT(field.text_map(), IsEmpty());
    EXPECT_THAT(field.text_list(), IsEmpty());
    EXPECT_FALSE(field.flag() || field.integer(0, 1) || field.duration() || field.one_of({"a"}));
  }
  EXPECT_TRUE(input.problems.verdict());
}

TEST(Field, WrongShapesAreAllReported) {
  Input input("{a: [x], b: x, c: {x: 1}}");
  input["a"].text_map();
  input["b"].text_list();
  input["c"].text();
  EXPECT_THAT(input.errors(), ElementsAre("a: expected a mapping, found a list",
                                          "b: expected a list, found a single value",
                                          "c: expected text, found a mapping"));
}

TEST(Field, ValuesAreAlsoReadFromText) {
  Input input("{count: ' 3 ', flag: 'true', wait: 90, share: '0.5', mode: b}");
  EXPECT_EQ(input["count"].integer(0, 3), 3);
  EXPECT_EQ(input["flag"].flag(), true);
  EXPECT_EQ(input["wait"].duration(), 90s);
  EXPECT_EQ(input["share"].positive_number(), 0.5);
  EXPECT_EQ(input["mode"].one_of({"a", "b"}), 1U);
  EXPECT_THAT(input.errors(), IsEmpty());
}

TEST(Field, BadValuesSayWhatIsExpected) {
  Input input("{flag: maybe, wait: 5 min, share: 0, mode: c}");
  input["flag"].flag();
  input["wait"].duration();
  input["share"].positive_number();
  input["mode"].one_of({"a", "b"});
  EXPECT_THAT(input.errors(), ElementsAre("flag: \"maybe\" is not true or false",
                                          "wait: \"5 min\" is not a duration such as 30s or 1m30s",
                                          "share: \"0\" is not a number above 0",
                                          "mode: \"c\" is not one of a, b"));
}

TEST(Field, UnknownKeyIsAWarningWithTheNearestKnownOne) {
  Input input("image: x\nlables: {}\nzebra: 1\n");
  input.field().expect_keys({"image", "labels"});
  EXPECT_THAT(input.warnings(),
              ElementsAre("lables: unknown key; did you mean \"labels\"?",
                          "zebra: unknown key; the known ones are image, labels"));
  EXPECT_EQ(input.problems.all().at(0).at, (Position{2, 1}));
  EXPECT_TRUE(input.problems.verdict());
}

TEST(Field, AnyCaseAppliesToOneLevelOnly) {
  Input input("EnvVars: {PATH: x}");
  const Field lenient = input.field().in_any_case();
  lenient.expect_keys({"envVars"});
  EXPECT_THAT(input.warnings(), IsEmpty());
  EXPECT_TRUE(lenient["envVars"]["PATH"].present());
  EXPECT_FALSE(lenient["envVars"]["path"].present());
}

TEST(Field, ProblemInEmbeddedYamlPointsAtTheScalarThatHoldsIt) {
  Input input("a: 1\npools: '[{weight: x}]'\n");
  const Document inner = document(input["pools"].text());
  input["pools"].embedded(inner).items().at(0)["weight"].integer(0, 9);
  EXPECT_THAT(input.errors(), ElementsAre(HasSubstr("pools[0].weight: ")));
  EXPECT_EQ(input.problems.all().at(0).at, (Position{2, 8}));
}

TEST(Problems, FaultReadTwiceIsToldOnce) {
  Input input("a: [x]");
  input["a"].text();
  input["a"].flag();
  EXPECT_EQ(input.errors().size(), 1U);
}

TEST(Problems, VerdictTellsTenErrorsAndCountsTheRest) {
  Problems problems;
  for (int line = 1; line <= 25; ++line) problems.add(Severity::error, {line, 1}, "bad");
  EXPECT_THAT(error_of(problems.verdict()), testing::EndsWith("bad; and 15 more"));
}

TEST(View, AnyPathCanBeFollowedWithNoChecks) {
  const Json json = yaml("{list: [{name: a, size: 1}, {name: b, size: 2}], text: x}");
  const View view(json);
  EXPECT_EQ(view["list"].find("name", "b")["size"].integer(), 2);
  EXPECT_FALSE(view["text"]["deeper"][3].exists());
  EXPECT_EQ(view["text"].integer(7), 7);
  EXPECT_EQ(view["list"].text("otherwise"), "otherwise");
}

TEST(Json, EmptyValuesAreNotSetButZeroIs) {
  JsonObject object;
  for (const auto& [key, value] : yaml_object("{a: '', b: [], c: {}, d: false, e: ~, f: 0}")) {
    set_unless_empty(object, key, value);
  }
  EXPECT_EQ(to_string(object), R"({"f":0})");
}

TEST(Json, PrettyTextIsIndentedAndReadsBack) {
  const Json json = yaml(R"({a: [1.5, {}], "b\"": []})");
  EXPECT_EQ(to_pretty_string(json), "{\n  \"a\": [\n    1.5,\n    {}\n  ],\n  \"b\\\"\": []\n}\n");
  EXPECT_EQ(must(parse_json(to_pretty_string(json))), json);
}

TEST(Json, DeepNestingIsRefused) {
  EXPECT_THAT(error_of(parse_json(std::string(100'000, '['))), HasSubstr("too deep"));
}

}  // namespace
}  // namespace davit
