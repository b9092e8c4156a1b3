#pragma once

#include <functional>

#include "base/files.hpp"
#include "dialects/openfaas/function.hpp"

// The stack files of faas-cli.
namespace davit::openfaas {

/// Says whether a function is wanted, by its name.
using NameFilter = std::function<bool(const std::string&)>;

/// `glob` must match the whole name, and `regex` any part of it. An empty one matches all.
Result<NameFilter> name_filter(const std::string& glob, const std::string& regex);

struct StackContext {
  std::string file;  // As problems name it.
  Path folder;       // Absolute. Handlers, environment files and templates are found from here.
  std::function<Result<std::string>(const Path&)> read_file;
  std::string otherwise_namespace;
  NameFilter wanted = [](const std::string&) { return true; };
  bool read_templates = true;
};

struct PlacedFunction {
  Definition definition;
  Position at;
};

struct Stack {
  std::string gateway;
  std::vector<PlacedFunction> functions;  // In the file's order, without those that have errors.
};

bool is_stack(View document);

/// `unexpanded` holds the substitutions that failed. A function that has one is left out.
Stack read_stack(const Document& document, std::span<const SyntaxError> unexpanded,
                 const StackContext& context, Problems& problems);

/// What the flags of a command add to the functions in a file.
struct Overrides {
  std::string ns;
  StringMap environment;
  StringMap labels;
  StringMap annotations;
  Strings secrets;
  Strings constraints;  // Only for a function that has none.
  bool read_only_root = false;
};

Function overridden(Function function, const Overrides& overrides);

/// Adds `:latest` to an image that has no tag or digest.
std::string with_default_tag(std::string image);

}  // namespace davit::openfaas
