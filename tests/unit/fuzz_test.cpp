// The fuzzers' targets, on their kept inputs and on a fixed set of changes to those.

#include <random>

#include "base/files.hpp"
#include "support.hpp"
#include "targets.hpp"

namespace davit::fuzz {
namespace {

/// Puts a piece of one input in the place of a piece of another.
std::string spliced(const Strings& inputs, std::mt19937& random) {
  std::string text = inputs[random() % inputs.size()];
  const std::string& donor = inputs[random() % inputs.size()];
  const std::size_t from = random() % donor.size();
  const std::size_t at = random() % text.size();
  const std::string piece = donor.substr(from, random() % 8);
  return text.replace(at, random() % 4, piece);
}

TEST(FuzzTargets, HoldForKeptInputsAndChangesToThem) {
  const Path file = Path(__FILE__).parent_path() / "../fuzz/inputs.json";
  const Json kept = must(parse_json(must(read_file(file))));
  EXPECT_EQ(View(kept).members().size(), targets().size());
  for (const Target& target : targets()) {
    const Strings inputs = View(kept)[target.name].strings();
    ASSERT_FALSE(inputs.empty()) << target.name;
    for (const std::string& input : inputs) target.run(input);
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
    for (int round = 0; round < 300; ++round) target.run(spliced(inputs, random));
  }
}

}  // namespace
}  // namespace davit::fuzz
