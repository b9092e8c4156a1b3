#pragma once

#include "base/json.hpp"

namespace davit::mesh {

/// Builds a container's `sh -c` command. The kubelet expands $(NAME) after any quoting that could
/// be done here, so users' text never goes into the script: it follows as arguments of its own.
class Script {
 public:
  /// A shell word that stands for exactly `text`.
  std::string word(std::string_view text) {
    const auto is_plain = [](char c) {
      return is_alphanumeric(c) || std::string_view("_-./:@,").contains(c);
    };
    if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
    return fmt::format("\"${{{}}}\"", argument(text));
  }

  /// The number of the positional parameter that holds `text`.
  std::size_t argument(std::string_view text) {
    if (std::ranges::find(arguments_, text) == arguments_.end()) arguments_.emplace_back(text);
    return std::ranges::find(arguments_, text) - arguments_.begin() + 1;
  }

  /// Adds a line. What goes into it must be Davit's own text, or come from `word`.
  template <class... Args>
  void line(fmt::format_string<Args...> text, Args&&... args) {
    text_ += fmt::format(text, std::forward<Args>(args)...) + '\n';
  }

  JsonArray command(std::string_view shell) const {
    JsonArray words{shell, "-c", text_, shell};
    for (const std::string& text : arguments_) words.emplace_back(text);
    return words;
  }

 private:
  std::string text_;
  Strings arguments_;
};

}  // namespace davit::mesh
