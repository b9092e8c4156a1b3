#include "pulsar/pattern.hpp"

#include <array>

#include "base/text.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

namespace davit::pulsar {
namespace {

constexpr std::uint32_t max_steps = 100'000;
constexpr std::uint32_t max_heap_kib = 1024;

std::string describe(int error) {
  std::array<PCRE2_UCHAR, 256> text{};
  const int length = pcre2_get_error_message(error, text.data(), text.size());
  return {text.begin(), text.begin() + std::max(length, 0)};
}

PCRE2_SPTR bytes_of(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.data()); }

}  // namespace

Result<Pattern> Pattern::compile(std::string_view text) {
  int error = 0;
  PCRE2_SIZE offset = 0;
  Pattern pattern;
  pattern.code_.reset(
      pcre2_compile(bytes_of(text), text.size(), PCRE2_UTF | PCRE2_ANCHORED | PCRE2_ENDANCHORED,
                    &error, &offset, nullptr),
      pcre2_code_free);
  if (!pattern.code_)
    return fail(Fault::invalid, "the pattern {} is wrong: {}", quote(text), describe(error));
  return pattern;
}

Result<bool> Pattern::matches(std::string_view name) const {
  const std::shared_ptr<pcre2_match_context> limits(pcre2_match_context_create(nullptr),
                                                    pcre2_match_context_free);
  const std::shared_ptr<pcre2_match_data> found(pcre2_match_data_create(1, nullptr),
                                                pcre2_match_data_free);
  pcre2_set_match_limit(limits.get(), max_steps);
  pcre2_set_heap_limit(limits.get(), max_heap_kib);
  const int result =
      pcre2_match(code_.get(), bytes_of(name), name.size(), 0, 0, found.get(), limits.get());
  if (result < 0 && result != PCRE2_ERROR_NOMATCH) {
    return fail(Fault::invalid, "the pattern cannot be matched against {}: {}", quote(name),
                describe(result));
  }
  return result >= 0;
}

}  // namespace davit::pulsar
