#include <fcntl.h>

#include "base/names.hpp"
#include "base/unique_fd.hpp"
#include "cli/offline/commands.hpp"
#include "cli/offline/templates.hpp"
#include "cli/terminal.hpp"

namespace davit::cli {
namespace {

struct NewOptions {
  std::string name;
  std::string language;
};

Result<> make_function(const NewOptions& options) {
  const std::string& name = options.name;
  if (!is_dns_label(name))
    return fail(Fault::invalid, "{} cannot name a function; {}", quote(name), dns_label_rule);
  if (std::error_code failure; !std::filesystem::create_directory(name, failure)) {
    return fail(Fault::conflict, "cannot make the folder {}: {}", name,
                failure ? failure.message() : "it exists already");
  }
  for (const auto& [file, content] : template_files(options.language, name)) {
    const Path path = Path(name) / file;
    const UniqueFd fd(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (!fd || !write_all(fd.get(), content)) return fail_errno("cannot write " + path.string());
  }
  say("Made {}/. Run it with:", name);
  say("  davit up {}", name);
  return {};
}

}  // namespace

Command new_command() {
  auto options = std::make_shared<NewOptions>();
  return {.name = "new",
          .help = "Make a folder with a function that runs at once, and its Dockerfile",
          .examples = {"davit new greet --lang python"},
          .flags = {{"NAME", &options->name, "Of the function and its folder", Need::required},
                    {"--lang", Choice{&options->language, {"python", "node", "go", "shell"}},
                     "Its language", Need::required}},
          .run = run_with(options, make_function)};
}

}  // namespace davit::cli
