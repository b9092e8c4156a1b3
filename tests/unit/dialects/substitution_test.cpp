#include "dialects/openfaas/substitution.hpp"

#include <rapidcheck/gtest.h>

#include "support.hpp"

namespace davit::openfaas {
namespace {

YamlFile load(std::string_view text, std::string a = "abc") {
  return load_yaml_with_variables(text,
                                  {{"A", std::move(a)}, {"EMPTY", ""}, {"P", "a/b/c.tar.gz"}});
}

/// The scalar after substitution, or the error.
std::string expanded(std::string_view scalar) {
  const YamlFile file = load(fmt::format("k: {}", scalar));
  return file.errors.empty() ? View(file.documents.at(0).json)["k"].string()
                             : file.errors[0].message;
}

TEST(Substitution, EveryFormOfFaasCliIsRead) {
  const StringMap forms = {
      {"${A}", "abc"},          {"<${U}>", "<>"},         {"$A", "$A"},
      {"$${A}", "${A}"},        {"pa$$word", "pa$word"},  {R"(x\\y)", R"(x\y)"},
      {"${U:-d}", "d"},         {"${EMPTY:-d}", "d"},     {"${U=d}", "d"},
      {"${U:=d}", "d"},         {"${A:-d}", "abc"},       {"${U:-${A}}", "abc"},
      {"${A^^}", "ABC"},        {"${A^}", "Abc"},         {"${A,,}", "abc"},
      {"${A:1:2}", "bc"},       {"${A: -1}", "c"},        {"${A:9}", ""},
      {"${#A}", "3"},           {"${A/b/X}", "aXc"},      {"${P//a/aa}", "aa/b/c.taar.gz"},
      {"${A/#a/X}", "Xbc"},     {"${A/%c/X}", "abX"},     {"${A#a}", "bc"},
      {"${P##*/}", "c.tar.gz"}, {"${P%.*}", "a/b/c.tar"}, {"${P%%.*}", "a/b/c"}};
  for (const auto& [form, value] : forms) EXPECT_EQ(expanded(form), value) << form;
}

TEST(Substitution, AlternativeAndRequiredFormsMeanWhatTheyDoInAShell) {
  EXPECT_EQ(expanded("${A:+x}"), "x");
  EXPECT_EQ(expanded("${U:+x}"), "");
  EXPECT_EQ(expanded("${A:?give one}"), "abc");
  EXPECT_EQ(expanded("${U:?give one}"), "U is not set: give one");
}

TEST(Substitution, UnknownAndUnclosedFormsAreErrors) {
  EXPECT_THAT(expanded("${U-d}"), HasSubstr("${U-d} is not a known substitution"));
  EXPECT_THAT(expanded("${}"), HasSubstr("is not a known substitution"));
  EXPECT_THAT(expanded("${A"), HasSubstr("is never closed"));
}

TEST(Substitution, ExpressionsWorkInKeysAndFlowStyleAndAreIgnoredInComments) {
  const YamlFile file = load("${A}: {k: ${U:-a: b}, l: [${A}]}  # ${U:?unused}");
  EXPECT_THAT(file.errors, IsEmpty());
  EXPECT_EQ(file.documents.at(0).json, yaml("abc: {k: 'a: b', l: [abc]}"));
}

TEST(Substitution, KeysThatBecomeEqualAreAnError) {
  EXPECT_EQ(load("abc: 1\n${A}: 2").errors.at(0).message, "the key \"abc\" is given twice");
}

TEST(Substitution, ColumnsAreThoseOfTheFile) {
  EXPECT_EQ(load("a: 1\nb: ['${LONG_NAME:-x}', ${U-d}]").errors.at(0).at, (Position{2, 24}));
}

TEST(Substitution, ValueWithSeveralLinesArrivesWhole) {
  const std::string value = "one\n  two: \"2\" # ${A}\n";
  const YamlFile file = load("environment:\n  k: ${A}\n  l: 1\n", value);
  EXPECT_EQ(file.documents.at(0).json.at("environment"), (JsonObject{{"k", value}, {"l", 1}}));
}

RC_GTEST_PROP(Substitution, NoValueCanChangeTheShapeOfTheFile, (const std::string& value)) {
  const YamlFile file = load("- <${A}>\n- '<${A}>'\n- \"<${A}>\"\n", value);
  RC_ASSERT(View(file.documents.at(0).json).strings() == Strings(3, "<" + value + ">"));
}

}  // namespace
}  // namespace davit::openfaas
