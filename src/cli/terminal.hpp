#pragma once

#include "base/field.hpp"

// What commands print. Results go to standard output, and all else to standard error.
namespace davit::cli {

/// Text on one line, with nothing in it that a terminal would obey.
std::string printable(std::string_view text);

/// Writes a result exactly as it is.
Result<> print(std::string_view bytes);
Result<> print_json(const Json& json);
/// As YAML documents, or as one List in JSON.
Result<> print_manifests(JsonArray objects, std::string_view format = "yaml");

void write_line(int fd, std::string_view text);

/// One printable line of the result.
template <class... Args>
void say(fmt::format_string<Args...> text, Args&&... args) {
  write_line(1, fmt::format(text, std::forward<Args>(args)...));
}

/// One printable line of progress, warning or error.
template <class... Args>
void tell(fmt::format_string<Args...> text, Args&&... args) {
  write_line(2, fmt::format(text, std::forward<Args>(args)...));
}

/// By file, in the order in which the files were read, and then by position.
std::vector<Problem> in_reading_order(const Problems& problems);
void tell_problems(const Problems& problems);

/// Printable cells in aligned columns.
std::string format_table(const std::vector<Strings>& rows);

/// Lines of `Name: value`. A list takes a line for each item, and what is empty takes none.
class Facts {
 public:
  void add(std::string_view name, std::string_view value);
  void add_list(std::string_view name, const Strings& values);
  void add_map(std::string_view name, View map);
  std::string text() const { return format_table(rows_); }

 private:
  std::vector<Strings> rows_;
};

/// Such as "1 error" and "2 errors".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace davit::cli
