#include <rapidcheck/gtest.h>

#include "base/files.hpp"
#include "support.hpp"

namespace davit {
namespace {

Json json(std::string_view text) { return must(parse_json(text)); }

/// The errors of a file, as `line:column: message`.
std::string errors_in(std::string_view text) {
  Strings errors;
  for (const auto& [at, message] : load_yaml(text).errors) {
    errors.push_back(fmt::format("{}:{}: {}", at.line, at.column, message));
  }
  return join(errors, "\n");
}

TEST(Yaml, ScalarsHaveTheTypesThatKubectlGivesThem) {
  EXPECT_EQ(yaml("[1, -2, 010, 0x1F, 1.5, yes, Off, ~, null, '1', text, 1.2.3, !!str 7]"),
            json(R"([1, -2, 8, 31, 1.5, true, false, null, null, "1", "text", "1.2.3", "7"])"));
}

TEST(Yaml, NumbersAndBooleansKeepTheirSpellingWhereTextIsMeant) {
  Input input("[010, 1.10, 1e3, yes, 0x1F, +1, 08, 99999999999999999999, ~]");
  EXPECT_THAT(input.field().text_list(), ElementsAre("010", "1.10", "1e3", "yes", "0x1F", "+1",
                                                     "08", "99999999999999999999", ""));
}

TEST(Yaml, KeysAreTextAndKeepTheirOrder) {
  EXPECT_EQ(to_string(yaml("{z: 1, on: 2, 010: 3, a: 4}")), R"({"z":1,"on":2,"010":3,"a":4})");
}

TEST(Yaml, ByteOrderMarkAndCrlfChangeNothing) {
  const YamlFile file = load_yaml(
      "\xEF\xBB\xBF"
      "a: |\r\n  x\r\n  y\r\n---\r\nb: 2\r\n");
  ASSERT_EQ(file.documents.size(), 2U);
  EXPECT_EQ(file.documents[0].json, json(R"({"a": "x\ny\n"})"));
  EXPECT_EQ(file.documents[1].origin.at, (Position{5, 1}));
}

TEST(Yaml, EmptyDocumentsAreLeftOut) {
  const YamlFile file = load_yaml("---\n# nothing\n---\na: 1\n...\n--- # more\n---\nb: 2\n---");
  EXPECT_THAT(file.errors, IsEmpty());
  EXPECT_EQ(file.documents.size(), 2U);
  EXPECT_THAT(load_yaml("").documents, IsEmpty());
}

TEST(Yaml, DirectiveStaysWithItsDocument) { EXPECT_EQ(yaml("%YAML 1.1\n---\n[1]"), json("[1]")); }

TEST(Yaml, DashesInsideAValueDoNotEndTheDocument) {
  EXPECT_EQ(yaml("a: |\n  ---\n---x: 1\n"), json(R"({"a": "---\n", "---x": 1})"));
}

TEST(Yaml, OneBadDocumentDoesNotStopTheOthers) {
  constexpr std::string_view text = "a: 1\n---\nb: [1\n---\nc: 3\n";
  EXPECT_EQ(load_yaml(text).documents.size(), 2U);
  EXPECT_THAT(errors_in(text), HasSubstr("that starts on line 3"));
}

TEST(Yaml, OwnKeysWinOverMergedOnesAndEarlierSourcesOverLater) {
  const Json merged = yaml("[&a {p: 1, q: 1}, &b {q: 2, r: 2}, {<<: [*a, *b], p: 3}]");
  EXPECT_EQ(merged.at(2), json(R"({"p": 3, "q": 1, "r": 2})"));
}

TEST(Yaml, MergedValuesKeepTheirSpellingAndPosition) {
  Input input("base: &base\n  version: 1.10\nuser:\n  name: x\n  <<: *base\n");
  EXPECT_EQ(input["user"]["version"].text(), "1.10");
  EXPECT_EQ(input["user"]["version"].position(), (Position{2, 12}));
}

TEST(Yaml, QuotedMergeKeyIsAnOrdinaryKey) { EXPECT_EQ(yaml("'<<': 1"), json(R"({"<<": 1})")); }

TEST(Yaml, JsonIsReadHoweverItIsLaidOut) {
  for (const auto* text : {R"({"a":1,"b":[true,null,"x\/y"]})",
                           "{\n\t\"a\": {\n\t\t\"b\": 1\n\t}\n}", R"({"smile": "\ud83d\ude00"})"}) {
    EXPECT_EQ(yaml(text), json(text));
  }
}

TEST(Yaml, UnquotedNegationIsNotLostAsATag) {
  EXPECT_EQ(yaml("- !gpu\n- ! gpu\n- !example.com/spot\n"),
            json(R"(["!gpu", "!gpu", "!example.com/spot"])"));
}

TEST(Yaml, MistakesAreNamedWithTheirPlace) {
  EXPECT_EQ(errors_in("a: 1\nb: 2\na: 3\n"), "3:1: the key \"a\" is given twice");
  EXPECT_EQ(errors_in("a: *nowhere"),
            "1:4: no anchor &nowhere comes before this alias in its document");
  EXPECT_EQ(errors_in("<<: 1"), "1:5: << takes a mapping or a list of mappings");
  EXPECT_EQ(errors_in("[a]: 1"), "1:1: a key must be text");
  EXPECT_THAT(errors_in("a: 1\nb: \x01\n"), testing::StartsWith("2:4: control characters"));
}

TEST(Yaml, TabIsNamedAlsoAfterNonAsciiText) {
  EXPECT_EQ(errors_in("# größe\na:\n\tb: 1\n"), "3:1: a tab cannot indent YAML; use spaces");
  EXPECT_EQ(errors_in("a:\n  b: 1\n\tc: 1\n"), "3:1: a tab cannot indent YAML; use spaces");
}

TEST(Yaml, AnchorCannotHoldItself) { EXPECT_THAT(errors_in("&a [*a]"), HasSubstr("no anchor &a")); }

TEST(Yaml, HelmTemplateIsNamedAsSuch) {
  EXPECT_THAT(errors_in("a: 1\nimage: {{ .Values.image }}\n"),
              HasSubstr("2:8: this is a Helm template"));
  EXPECT_THAT(errors_in("{{- if .Values.on }}\na: 1\n{{- end }}\n"), HasSubstr("Helm template"));
  EXPECT_EQ(errors_in("greeting: 'hello {{ name }}'"), "");
}

TEST(Yaml, NestingIsLimited) {
  const auto nested = [](std::size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  EXPECT_EQ(errors_in(nested(max_yaml_depth)), "");
  EXPECT_THAT(errors_in(nested(100'000)), HasSubstr("nested more than 100 levels deep"));
}

TEST(Yaml, AliasesCannotNestPastTheLimit) {
  std::string text = "- &a0 [x]\n";
  for (int level = 1; level < 200; ++level) {
    text += fmt::format("- &a{} [*a{}]\n", level, level - 1);
  }
  EXPECT_THAT(errors_in(text), HasSubstr("nested more than 100 levels deep"));
}

TEST(Yaml, AliasExpansionIsLimited) {
  std::string text = fmt::format("- &a0 {}\n", std::string(10'000, 'x'));
  for (int level = 1; level < 40; ++level) {
    text += fmt::format("- &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]\n", level, level - 1);
  }
  EXPECT_THAT(errors_in(text), HasSubstr("aliases expand to more than 64 MiB"));
}

TEST(YamlWriter, TextThatLooksLikeAnotherTypeIsQuoted) {
  EXPECT_EQ(to_yaml(json(R"({"on": ["010", "2026-01-31", "", "plain", 1, true, null]})")),
            "\"on\":\n- \"010\"\n- \"2026-01-31\"\n- \"\"\n- plain\n- 1\n- true\n- null\n");
}

/// Text made of the pieces that mean something to YAML.
std::string tricky_text() {
  const Strings pieces = {"\n", "\r", "\t", " ", "-",  "---", ": ", "#", "'", "\"",
                          "[",  "]",  "{",  "}", "&a", "*a",  "<<", "!", "|", ">",
                          "?",  ",",  "%",  "1", "e",  "no",  "é",  "\\"};
  return join(*rc::gen::container<Strings>(rc::gen::elementOf(pieces)), "");
}

RC_GTEST_PROP(YamlWriter, AnyTextSurvivesWritingAndReading, ()) {
  JsonObject object;
  object[tricky_text()] = tricky_text();
  const YamlFile file = load_yaml(to_yaml(object));
  RC_ASSERT(file.documents.size() == 1U);
  RC_ASSERT(to_string(file.documents[0].json) == to_string(object));
}

RC_GTEST_PROP(Yaml, EveryErrorHasAPlaceAndAMessage, ()) {
  for (const SyntaxError& error : load_yaml(tricky_text()).errors) {
    RC_ASSERT(error.at.line > 0 && error.at.column > 0 && !error.message.empty());
  }
}

TEST(TextFile, EncodingsThatEditorsUseAreRead) {
  using namespace std::string_view_literals;
  EXPECT_EQ(must(decode_text("\xEF\xBB\xBFé")), "é");
  EXPECT_EQ(must(decode_text("\xFF\xFEx\0\xE9\0"sv)), "xé");
  EXPECT_EQ(must(decode_text("\xFE\xFF\0x\0\xE9"sv)), "xé");
}

TEST(TextFile, OtherEncodingsAreRefusedWithTheLine) {
  EXPECT_EQ(error_of(decode_text("a\nb\xE9\n")),
            "line 2 is not UTF-8 text; save the file as UTF-8");
}

TEST(TextFile, SizeIsLimited) {
  EXPECT_EQ(error_of(read_text_file("/dev/zero")),
            "cannot read /dev/zero: it is over the limit of 32 MiB");
}

TEST(PrivateFile, IsReplacedWholeAndReadableByItsOwnerAlone) {
  namespace fs = std::filesystem;
  const Path folder = Path(testing::TempDir()) / fmt::format("davit-files-{}", ::getpid());
  const Path file = folder / "new" / "password";
  EXPECT_TRUE(failed_with(read_file(file), Fault::not_found));
  EXPECT_TRUE(write_private_file(file, "a long first version"));
  EXPECT_TRUE(write_private_file(file, "second"));
  EXPECT_EQ(must(read_file(file)), "second");
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(fs::remove_all(folder), 3U) << "no draft is left behind";
}

}  // namespace
}  // namespace davit
