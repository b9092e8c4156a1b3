#include "rightsizing/objects/selector.hpp"

namespace davit::rightsizing {
namespace {

/// Cuts at the commas that are not inside a list of values.
std::vector<std::string_view> terms_of(std::string_view text) {
  std::vector<std::string_view> terms;
  std::size_t start = 0;
  bool in_list = false;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    if (at == text.size() || (text[at] == ',' && !in_list)) {
      terms.push_back(trim(text.substr(start, at - start)));
      start = at + 1;
    } else if (text[at] == '(' || text[at] == ')') {
      in_list = text[at] == '(';
    }
  }
  return terms;
}

/// A constraint has the same grammar. Its prefix for plain labels keeps Swarm's names out of it.
Result<Constraint> parse_term(std::string_view term) {
  const bool negated = term.starts_with('!');
  return parse_constraint(
      fmt::format("{}node.labels.{}", negated ? "!" : "", trim(term.substr(negated ? 1 : 0))));
}

}  // namespace

Result<Selector> Selector::parse(std::string_view text) {
  if (trim(text).empty()) return fail(Fault::invalid, "the selector is empty");
  Selector selector;
  for (const std::string_view term : terms_of(text)) {
    auto rule = parse_term(term);
    if (!rule) {
      return fail(Fault::invalid,
                  "cannot read {}; a selector is a list, with commas, of k=v, k!=v, k in (a,b), "
                  "k notin (a,b), k and !k",
                  quote(term.empty() ? text : term));
    }
    selector.rules_.push_back(std::move(*rule));
  }
  return selector;
}

std::string Selector::normal_form() const {
  Strings terms;
  for (Constraint rule : rules_) {
    std::ranges::sort(rule.values);
    terms.push_back(
        fmt::format("{} {} {}", rule.key, std::to_underlying(rule.test), join(rule.values, ",")));
  }
  std::ranges::sort(terms);
  return join(terms, ";");
}

bool Selector::selects(const StringMap& labels) const {
  return std::ranges::all_of(rules_, [&](const Constraint& rule) { return rule.met_by(labels); });
}

}  // namespace davit::rightsizing
