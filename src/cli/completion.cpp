#include "cli/completion.hpp"

#include "cli/terminal.hpp"

namespace davit::cli {
namespace {

// Both ask the program itself, so that they are never out of date.
constexpr std::string_view bash_script = R"sh(_davit() {
  mapfile -t COMPREPLY < <("$1" completion --after="davit ${COMP_WORDS[*]:1:COMP_CWORD-1}" ${2:+--word="$2"})
}
complete -o default -F _davit davit
)sh";
constexpr std::string_view zsh_script = R"sh(_davit() {
  local -a found
  found=(${(f)"$($words[1] completion --after="davit ${words[2,CURRENT-1]}" ${PREFIX:+--word=$PREFIX})"})
  compadd -a found || _files
}
compdef _davit davit
)sh";

struct CompletionOptions {
  std::string shell;
  std::string after;
  std::string word;
};

/// What may follow `words`. Nothing leaves it to the shell, which offers files.
Strings candidates(const Command& program, const Strings& words, bool wants_flag) {
  const Command* command = &program;
  for (const std::string& word : words) {
    const auto inner = std::ranges::find_if(command->subcommands, [&](const Command& each) {
      return each.name == word || std::ranges::count(each.aliases, word) > 0;
    });
    if (inner != command->subcommands.end()) command = &*inner;
  }
  Strings found;
  for (const Flag& flag : command->flags) {
    const Strings names = split(flag.names, ',');
    const auto* choice = std::get_if<Choice>(&flag.target);
    if (!words.empty() && std::ranges::count(names, words.back()) > 0 &&
        !std::holds_alternative<bool*>(flag.target)) {
      return choice != nullptr ? choice->words : Strings();
    }
    if (choice != nullptr && !flag.names.starts_with('-'))
      std::ranges::copy(choice->words, std::back_inserter(found));
    if (wants_flag) std::ranges::copy(names, std::back_inserter(found));
  }
  for (const Command& inner : command->subcommands) found.push_back(inner.name);
  return found;
}

}  // namespace

Command completion_command(Command (*program)()) {
  auto options = std::make_shared<CompletionOptions>();
  const auto complete = [program](const CompletionOptions& given) -> Result<> {
    if (!given.shell.empty()) return print(given.shell == "bash" ? bash_script : zsh_script);
    for (const std::string& each :
         candidates(program(), split(given.after, ' '), given.word.starts_with('-'))) {
      if (each.starts_with(given.word)) say("{}", each);
    }
    return {};
  };
  return {.name = "completion",
          .help = "Print a script that completes commands and flags",
          .examples = {"source <(davit completion bash)"},
          .flags = {{"SHELL", Choice{&options->shell, {"bash", "zsh"}}, "bash or zsh"},
                    {"--after", &options->after, "For the script: the words so far"},
                    {"--word", &options->word, "For the script: the start of the next"}},
          .run = run_with(options, complete)};
}

}  // namespace davit::cli
