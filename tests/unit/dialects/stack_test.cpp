#include "dialects/openfaas/stack.hpp"

#include "dialects/openfaas/substitution.hpp"
#include "support.hpp"

namespace davit::openfaas {
namespace {

using testing::Pair;

/// A stack file in /project, among other files that exist only here.
class StackFile : public testing::Test {
 protected:
  std::vector<Function> read(std::string_view text) {
    const YamlFile file = load_yaml_with_variables(text, variables);
    problems.set_file(context.file);
    const Stack stack = read_stack(file.documents.at(0), file.errors, context, problems);
    gateway = stack.gateway;
    std::vector<Function> functions;
    for (const auto& [definition, at] : stack.functions) {
      functions.push_back(definition.function);
      workloads.push_back(definition.workload);
    }
    return functions;
  }

  Strings names(std::string_view text) {
    Strings result;
    for (const Function& function : read(text)) result.push_back(function.key.name);
    return result;
  }

  Strings told() const {
    Strings lines;
    for (const Problem& problem : problems.all()) lines.push_back(to_string(problem));
    return lines;
  }

  StringMap variables;
  StringMap files;
  StackContext context{.file = "app/stack.yml",
                       .folder = "/project",
                       .read_file = [this](const Path& path) -> Result<std::string> {
                         if (files.contains(path.string())) return files.at(path.string());
                         return fail(Fault::not_found, "cannot read {}", path.string());
                       },
                       .otherwise_namespace = "openfaas-fn"};
  Problems problems;
  std::string gateway;
  std::vector<Workload> workloads;
};

TEST_F(StackFile, EveryDeployKeyIsRead) {
  const auto functions = read(R"(
version: 1.0
provider: {name: openfaas, gateway: "http://127.0.0.1:31112"}
configuration: {copy: [common]}
functions:
  thumbs:
    lang: dockerfile
    handler: ./src/thumbs/
    build_args: {A: b}
    image: localhost/thumbs:2
    namespace: media
    fprocess: ./resize
    environment: {mode: 010, ratio: 1.10, debug: yes, nothing: ~}
    secrets: [key]
    constraints: [disk=ssd]
    labels: {team: web}
    annotations: {topic: uploads}
    limits: {memory: 128Mi}
    requests: {cpu: 0.5}
    readonly_root_filesystem: true
)");
  const Function expected{
      .key = {"media", "thumbs"},
      .image = "localhost/thumbs:2",
      .fprocess = "./resize",
      .work_dir = "/project/src/thumbs",
      .environment = {{"mode", "010"}, {"ratio", "1.10"}, {"debug", "yes"}, {"nothing", ""}},
      .labels = {{"team", "web"}},
      .annotations = {{"topic", "uploads"}},
      .limits = {{"memory", "128Mi"}},
      .requests = {{"cpu", "0.5"}},
      .constraints = {"disk=ssd"},
      .secrets = {"key"},
      .read_only_root = true};
  EXPECT_THAT(functions, ElementsAre(expected));
  EXPECT_EQ(gateway, "http://127.0.0.1:31112");
  EXPECT_THAT(problems.messages(Severity::error), IsEmpty());
}

TEST_F(StackFile, AFunctionWithOnlyAnImageGetsTheDefaults) {
  const Function expected{.key = {"openfaas-fn", "a"}, .image = "a:latest", .work_dir = "/project"};
  EXPECT_THAT(read("functions: {a: {image: a}}"), ElementsAre(expected));
  EXPECT_THAT(told(), IsEmpty());
}

TEST_F(StackFile, AVariableWithSeveralLinesArrivesWhole) {
  variables["A"] = "-----BEGIN-----\nkey: \"value\" # not a comment\n-----END-----\n";
  const auto functions = read(R"(
functions:
  a:
    image: a
    environment:
      k: ${A}
)");
  EXPECT_THAT(functions.at(0).environment, ElementsAre(Pair("k", variables["A"])));
}

TEST_F(StackFile, AFailedSubstitutionLeavesOutOnlyItsFunction) {
  EXPECT_THAT(names(R"(
functions:
  a: {image: a, constraints: ["zone=${ZONE:?}"]}
  b: {image: b}
)"),
              ElementsAre("b"));
}

TEST_F(StackFile, ConstraintsDoNotLeakToTheNextFunction) {
  const auto functions = read(R"(
functions:
  pinned: {image: a, constraints: [kubernetes.io/arch == arm64]}
  free: {image: a}
  other: {image: a, constraints: [disk=ssd]}
)");
  ASSERT_EQ(functions.size(), 3U);
  EXPECT_THAT(functions[0].constraints, ElementsAre("kubernetes.io/arch == arm64"));
  EXPECT_THAT(functions[1].constraints, IsEmpty());
  EXPECT_THAT(workloads[1].placement.constraints, IsEmpty());
  EXPECT_THAT(functions[2].constraints, ElementsAre("disk=ssd"));
}

TEST_F(StackFile, FlagsBeatEnvironmentFilesWhichBeatTheStackInTheirOrder) {
  files["/project/one.yml"] = "environment: {b: one, c: one, d: one}";
  files["/two.yml"] = "environment: {c: 2.0, d: two}";
  const auto functions = read(R"(
functions:
  f:
    image: f
    environment: {a: stack, b: stack, c: stack, d: stack}
    environment_file: [one.yml, ../two.yml]
)");
  EXPECT_EQ(overridden(functions.at(0), {.environment = {{"d", "flag"}}}).environment,
            (StringMap{{"a", "stack"}, {"b", "one"}, {"c", "2.0"}, {"d", "flag"}}));
}

TEST_F(StackFile, AnEnvironmentFileIsNotSubstitutedAndReachesTheWorkload) {
  variables["A"] = "abc";
  files["/project/env.yml"] = "environment: {k: '${A}', max_inflight: 3}";
  const auto functions = read("functions: {f: {image: f, environment_file: [env.yml]}}");
  EXPECT_EQ(functions.at(0).environment.at("k"), "${A}");
  EXPECT_EQ(workloads.at(0).traffic.max_inflight, 3);
}

TEST_F(StackFile, ABadEnvironmentFileIsNamedAndStopsOnlyItsFunction) {
  files["/project/dotenv"] = "KEY=value";
  EXPECT_THAT(names(R"(functions:
  a: {image: a, environment_file: [dotenv]}
  b: {image: b, environment_file: [gone.yml]}
  c: {image: c}
)"),
              ElementsAre("c"));
  EXPECT_THAT(told(), ElementsAre(HasSubstr("app/dotenv:1:1: error: an environment file is YAML"),
                                  "app/stack.yml:3:36: error: functions.b.environment_file[0]: "
                                  "cannot read /project/gone.yml"));
}

TEST_F(StackFile, ATemplateGivesTheCommandOnlyWhereThereIsNone) {
  files["/project/template/node/template.yml"] = "fprocess: node index.js";
  const auto functions = read(R"(
functions:
  a: {image: a, lang: node}
  b: {image: b, lang: node, fprocess: ./own}
  c: {image: c, lang: unpulled}
)");
  ASSERT_EQ(functions.size(), 3U);
  EXPECT_EQ(functions[0].fprocess, "node index.js");
  EXPECT_EQ(functions[1].fprocess, "./own");
  EXPECT_EQ(functions[2].fprocess, "");

  context.read_templates = false;
  EXPECT_EQ(read("functions: {a: {image: a, lang: node}}").at(0).fprocess, "");
}

TEST_F(StackFile, AnchorsMayLiveUnderKeysOfTheirOwn) {
  const auto functions = read(R"(
x-common: &common {image: a, labels: {team: web}}
functions:
  a: {<<: *common, image: "b:1"}
)");
  EXPECT_EQ(functions.at(0).image, "b:1");
  EXPECT_THAT(functions.at(0).labels, ElementsAre(Pair("team", "web")));
  EXPECT_THAT(told(), IsEmpty());
}

TEST_F(StackFile, AnotherVersionOrProviderIsRefused) {
  EXPECT_THAT(read("{version: 2, functions: {a: {image: a}}}"), IsEmpty());
  EXPECT_THAT(read("{provider: {name: faas}, functions: {a: {image: a}}}"), IsEmpty());
  EXPECT_THAT(told(), ElementsAre(HasSubstr("use 1.0"), HasSubstr("use openfaas")));
}

TEST_F(StackFile, AFunctionThatIsFilteredOutRaisesNoProblem) {
  context.wanted = must(name_filter("thumb*", ""));
  EXPECT_THAT(names("functions: {thumbs: {image: a}, broken: {}}"), ElementsAre("thumbs"));
  EXPECT_THAT(told(), IsEmpty());
}

TEST(NameFilter, AGlobMatchesTheWholeNameAndARegexAnyPart) {
  EXPECT_TRUE(must(name_filter("*-gif", ""))("make-gif"));
  EXPECT_FALSE(must(name_filter("gif", ""))("make-gif"));
  EXPECT_TRUE(must(name_filter("", "v\\d"))("api-v2-beta"));
  EXPECT_FALSE(must(name_filter("", "^v\\d"))("api-v2-beta"));
  EXPECT_THAT(error_of(name_filter("", "(")), HasSubstr("is not a regular expression"));
}

TEST(Overrides, SecretsAddUpAndConstraintsCountOnlyWhereThereAreNone) {
  const Overrides flags{.ns = "staging",
                        .labels = {{"team", "flag"}},
                        .secrets = {"b", "c"},
                        .constraints = {"zone=a"}};
  const Function function = overridden({.key = {"live", "f"},
                                        .labels = {{"team", "file"}},
                                        .constraints = {"disk=ssd"},
                                        .secrets = {"a", "b"}},
                                       flags);
  EXPECT_EQ(function.key.ns, "staging");
  EXPECT_EQ(function.labels.at("team"), "flag");
  EXPECT_THAT(function.secrets, ElementsAre("a", "b", "c"));
  EXPECT_THAT(function.constraints, ElementsAre("disk=ssd"));
  EXPECT_THAT(overridden({}, flags).constraints, ElementsAre("zone=a"));
}

TEST(DefaultTag, ARegistrysPortIsNoTag) {
  EXPECT_EQ(with_default_tag("localhost:5000/a"), "localhost:5000/a:latest");
  EXPECT_EQ(with_default_tag("localhost:5000/a:1"), "localhost:5000/a:1");
  EXPECT_EQ(with_default_tag("a@sha256:00"), "a@sha256:00");
}

}  // namespace
}  // namespace davit::openfaas
