#include "cli/input_files.hpp"

#include "base/text.hpp"

namespace davit::cli {
namespace {

namespace fs = std::filesystem;

bool has_input_extension(const Path& path) {
  const std::string extension = lowercase(path.extension().string());
  return extension == ".yaml" || extension == ".yml" || extension == ".json";
}

Result<std::vector<Path>> sorted_entries(const Path& folder) {
  std::vector<Path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with('.') && name != "node_modules") entries.push_back(entry->path());
  }
  if (error) return fail(Fault::invalid, "cannot read {}: {}", folder.string(), error.message());
  std::ranges::sort(entries);
  return entries;
}

}  // namespace

std::optional<Path> find_stack_file(const Path& folder) {
  for (const auto* name : {"stack.yaml", "stack.yml"}) {
    if (std::error_code ignored; fs::is_regular_file(folder / name, ignored)) return folder / name;
  }
  return std::nullopt;
}

Result<std::vector<Path>> list_input_files(const Path& folder) {
  TRY_LET(entries, sorted_entries(folder));
  const bool descend = !find_stack_file(folder);
  std::vector<Path> files;
  for (const Path& entry : entries) {
    std::error_code ignored;
    if (fs::is_regular_file(entry, ignored) && has_input_extension(entry)) {
      files.push_back(entry.lexically_normal());
    } else if (descend && fs::is_directory(fs::symlink_status(entry, ignored))) {
      TRY_LET(inner, list_input_files(entry));
      files.insert(files.end(), inner.begin(), inner.end());
    }
  }
  return files;
}

}  // namespace davit::cli
