#include <rapidcheck/gtest.h>

#include "base/crypto.hpp"
#include "base/metrics.hpp"
#include "base/names.hpp"
#include "base/quantity.hpp"
#include "support.hpp"

namespace davit {
namespace {

TEST(Quantity, EveryNotationIsReadExactly) {
  EXPECT_EQ(parse_quantity("250m"), 0.25);
  EXPECT_EQ(parse_quantity("2"), 2);
  EXPECT_EQ(parse_quantity(".5"), 0.5);
  EXPECT_EQ(parse_quantity("262144k"), 262'144'000);
  EXPECT_EQ(parse_quantity("0.5Gi"), 536'870'912);
  EXPECT_EQ(parse_quantity("129e6"), 129'000'000);
  EXPECT_EQ(parse_quantity("1E3"), 1000);
  EXPECT_EQ(parse_quantity("1E"), 1e18);
  EXPECT_EQ(parse_quantity("272063528960m"), 272'063'528.96);
  EXPECT_EQ(parse_quantity("1500000n"), 0.0015);
}

TEST(Quantity, WhatKubernetesRefusesIsRefused) {
  for (const auto* text : {"", "Mi", "128MB", "128mi", "1K", "1 Gi", "1.2.3", "1e", "inf", "--1"}) {
    EXPECT_EQ(parse_quantity(text), std::nullopt) << text;
  }
}

TEST(Duration, GoSyntaxAndBareSecondsAreRead) {
  EXPECT_EQ(parse_duration("300ms"), 300ms);
  EXPECT_EQ(parse_duration("1m30s"), 90s);
  EXPECT_EQ(parse_duration("1.5h"), 90min);
  EXPECT_EQ(parse_duration("2µs"), 2us);
  EXPECT_EQ(parse_duration("45"), 45s);
  EXPECT_EQ(parse_duration("0"), 0s);
}

TEST(Duration, NegativeHugeAndMalformedOnesAreRefused) {
  for (const auto* text : {"", "-1s", "1.5", "1d", "s", "1m30", "1 s", "9999999h", "1e3s"}) {
    EXPECT_FALSE(parse_duration(text)) << text;
  }
}

TEST(Duration, IsWrittenWithoutEmptyUnits) {
  EXPECT_EQ(format_duration(0s), "0s");
  EXPECT_EQ(format_duration(250ms), "250ms");
  EXPECT_EQ(format_duration(1500ms), "1.5s");
  EXPECT_EQ(format_duration(1h + 5s), "1h5s");
}

RC_GTEST_PROP(Duration, MillisecondsSurviveWritingAndReading, (std::uint32_t count)) {
  const Duration duration = std::chrono::milliseconds(count);
  RC_ASSERT(must(parse_duration(format_duration(duration))).count() == duration.count());
}

TEST(Timestamp, OffsetsAndFractionsAreRead) {
  EXPECT_EQ(format_timestamp(must(parse_timestamp("2026-03-01T01:30:00.25+02:00")), 3),
            "2026-02-28T23:30:00.250Z");
  EXPECT_EQ(parse_timestamp("0001-01-01T00:00:00Z"), Timestamp());
}

TEST(Timestamp, MalformedOnesAreRefused) {
  for (const auto* text : {"", "2026-02-30T00:00:00Z", "2026-01-01T24:00:00Z", "2026-01-01",
                           "2026-01-01T00:00:00", "2026-01-01T00:00:00.Z"}) {
    EXPECT_FALSE(parse_timestamp(text)) << text;
  }
}

RC_GTEST_PROP(Timestamp, NanosecondsSurviveWritingAndReading, (std::uint64_t bits)) {
  const Timestamp time(Duration(bits >> 2U));
  RC_ASSERT(parse_timestamp(format_timestamp(time, 9)) == time);
}

TEST(Text, SplitTrimsAndDropsEmptyParts) {
  EXPECT_THAT(split(" a, b c ,, d,", ','), ElementsAre("a", "b c", "d"));
}

TEST(Text, NumberMustBeTheWholeText) {
  EXPECT_EQ(parse_integer("+12"), 12);
  for (const auto* text : {"", "1x", " 1", "+-1", "1.0", "9223372036854775808"}) {
    EXPECT_EQ(parse_integer(text), std::nullopt) << text;
  }
  EXPECT_EQ(parse_number("nan"), std::nullopt);
}

TEST(Text, QuoteKeepsAMessageShortAndOnOneLine) {
  EXPECT_EQ(quote("a\r\nb\x1B"), "\"a  b \"");
  EXPECT_EQ(quote(std::string(500, 'x')), "\"" + std::string(120, 'x') + "...\"");
}

TEST(Text, LimitsAreWrittenInWholeUnits) {
  EXPECT_EQ(format_bytes(1000), "1000 bytes");
  EXPECT_EQ(format_bytes(65'536), "64 KiB");
  EXPECT_EQ(format_bytes(33'554'432), "32 MiB");
}

TEST(Text, OverlongSurrogateAndCutCharactersAreNotUtf8) {
  EXPECT_EQ(find_invalid_utf8("aé€😀"), std::nullopt);
  for (const auto* text :
       {"a\xC0\x80", "a\xE0\x80\x80", "a\xED\xA0\x80", "a\xF4\x90\x80\x80", "a\xE2\x82"}) {
    EXPECT_EQ(find_invalid_utf8(text), 1U);
  }
}

RC_GTEST_PROP(Text, MendedBytesAreAlwaysUtf8, (const std::string& bytes)) {
  RC_ASSERT(!find_invalid_utf8(mend_utf8(bytes)));
}

TEST(Text, NearestFindsATypoButNotAnotherWord) {
  constexpr auto known = std::to_array<std::string_view>({"constraints", "secrets", "image"});
  EXPECT_EQ(nearest("contraint", known), "constraints");
  EXPECT_EQ(nearest("IMAGE", known), "image");
  EXPECT_EQ(nearest("network", known), std::nullopt);
}

TEST(Text, StableHashNeverChanges) { EXPECT_EQ(stable_hash("foobar"), 0x85944171F73967E8U); }

TEST(Names, NoNameCanLeaveItsFolderOrUrlSegment) {
  for (const auto* text : {"", ".", "..", "a/b", "a..b", "-a", "a-", "A", "a b", "a?b", "a%2f"}) {
    EXPECT_FALSE(is_dns_label(text) || is_dns_subdomain(text)) << text;
  }
}

TEST(Names, LengthsAreThoseOfKubernetes) {
  EXPECT_TRUE(is_dns_label(std::string(63, 'a')));
  EXPECT_FALSE(is_dns_label(std::string(64, 'a')));
  EXPECT_TRUE(is_dns_subdomain(std::string(253, 'a')));
  EXPECT_FALSE(is_dns_subdomain(std::string(254, 'a')));
  EXPECT_FALSE(is_label_value(std::string(64, 'a')));
}

TEST(Names, LabelKeyMayHaveOnePrefix) {
  EXPECT_TRUE(is_label_key("kubernetes.io/Arch_1"));
  for (const auto* text : {"", "/a", "a/", "a/b/c", "UPPER/a"}) {
    EXPECT_FALSE(is_label_key(text)) << text;
  }
}

RC_GTEST_PROP(Base64, AnyBytesSurviveEncoding, (const std::string& bytes)) {
  RC_ASSERT(must(from_base64(to_base64(bytes))) == bytes);
}

TEST(Base64, LineBreaksAreAllowedButNoOtherJunk) {
  EXPECT_EQ(from_base64("aGVs\r\nbG8=\n"), "hello");
  for (const auto* text : {"a", "aGVsbG8", "aG=s", "====", "a*bc", "aGVs----"}) {
    EXPECT_EQ(from_base64(text), std::nullopt) << text;
  }
}

TEST(Hmac, MatchesRfc4231) {
  EXPECT_EQ(hmac_sha256_hex("Jefe", "what do ya want for nothing?"),
            "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
}

TEST(Metrics, SamplesAreGroupedByMetricAndLabelsEscaped) {
  MetricsPage page;
  page.counter({"calls", "Calls."}, {{"name", "a\"\n"}}, 1);
  page.gauge({"load", "Load."}, {}, 0.5);
  page.counter({"calls", "Calls."}, {{"name", "b"}}, 2);
  EXPECT_EQ(page.text(), R"(# HELP calls Calls.
# TYPE calls counter
calls{name="a\"\n"} 1
calls{name="b"} 2
# HELP load Load.
# TYPE load gauge
load 0.5
)");
}

TEST(Metrics, BucketsAddUpAndIncludeTheirBound) {
  Histogram histogram;
  for (const Duration duration : {5ms, 6ms, 60'000ms}) histogram.record(duration);
  MetricsPage page;
  page.histogram({"t", "Time."}, {}, histogram);
  EXPECT_THAT(page.text(), HasSubstr("t_bucket{le=\"0.005\"} 1\nt_bucket{le=\"0.01\"} 2\n"));
  EXPECT_THAT(page.text(), HasSubstr("t_bucket{le=\"+Inf\"} 3\nt_sum 60.011\nt_count 3\n"));
}

}  // namespace
}  // namespace davit
