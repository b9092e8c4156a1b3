#pragma once

#include <memory>

#include "base/error.hpp"

struct pcre2_real_code_8;

namespace davit::pulsar {

/// A topic pattern. Pulsar's are Java's regular expressions, which PCRE2 reads in the same way.
class Pattern {
 public:
  static Result<Pattern> compile(std::string_view text);

  /// True if all of `name` matches. Fails, rather than hang, on a pattern that backtracks without
  /// end.
  Result<bool> matches(std::string_view name) const;

 private:
  std::shared_ptr<pcre2_real_code_8> code_;
};

}  // namespace davit::pulsar
