#include <fcntl.h>

#include "base/crypto.hpp"
#include "base/files.hpp"
#include "base/unique_fd.hpp"
#include "dsl/simple.hpp"
#include "routes/endpoints/file.hpp"

namespace davit::routes {
namespace {

namespace fs = std::filesystem;

Result<> write_to(const Path& file, int mode, std::string_view content) {
  const UniqueFd fd(::open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0666));
  if (!fd || !write_all(fd.get(), content)) return fail_errno("cannot write " + file.string());
  return {};
}

/// Under a hidden name first, so that a route that reads the folder never takes half a file.
Result<> replace(const Path& file, std::string_view content) {
  const Path hidden = file.parent_path() / (".davit-" + random_hex(8));
  Result<> written = write_to(hidden, O_EXCL, content);
  if (written && ::rename(hidden.c_str(), file.c_str()) != 0) {
    written = fail_errno("cannot write " + file.string());
  }
  if (!written) ::unlink(hidden.c_str());
  return written;
}

std::string with_escapes(std::string_view text) {
  return replaced(replaced(replaced(text, "\\n", "\n"), "\\r", "\r"), "\\t", "\t");
}

class FileSink final : public Sink {
 public:
  FileSink(dsl::Endpoint endpoint, dsl::Expression name, Evaluator& evaluator)
      : endpoint_(std::move(endpoint)), name_(std::move(name)), evaluator_(evaluator) {}

  Task<Outcome<>> send(Exchange& exchange) override {
    CO_TRY_LET(file, path_for(exchange));
    if (exchange.body.is_null() && !endpoint_.flag("allowNullBody")) {
      co_return raise(thrown::file, "Cannot write null body to file: {}", file.string());
    }
    const std::string if_exists = endpoint_.text("fileExist");
    std::error_code ignored;  // The write then says why.
    if (endpoint_.flag("autoCreate")) fs::create_directories(file.parent_path(), ignored);
    if (is_one_of(if_exists, {"Fail", "Ignore"}) && fs::exists(file, ignored)) {
      if (if_exists == "Ignore") co_return {};
      co_return raise(thrown::file, "File already exist: {}. Cannot write new file.",
                      file.string());
    }
    const std::string content = exchange.body.text() + ending_;
    CO_TRY(or_raise(thrown::file, if_exists == "Append" ? write_to(file, O_APPEND, content)
                                                        : replace(file, content)));
    exchange.headers.set("CamelFileNameProduced", file.string());
    co_return {};
  }

 private:
  Outcome<Path> path_for(const Exchange& exchange) const {
    TRY_LET(name, evaluator_.text(name_, exchange));
    if (name.empty()) name = exchange.headers["CamelFileName"].text();
    if (name.empty()) name = exchange.id();
    const Path within = Path(name).relative_path().lexically_normal();
    if (within.empty() || *within.begin() == ".." || name.contains('\0')) {
      return raise(thrown::illegal_argument, "the name {} leads out of the folder {}", quote(name),
                   endpoint_.path);
    }
    return endpoint_.path / within;
  }

  const dsl::Endpoint endpoint_;
  const dsl::Expression name_;
  Evaluator& evaluator_;
  const std::string ending_ = with_escapes(endpoint_.text("appendChars"));
};

}  // namespace

Result<std::shared_ptr<Sink>> make_file_sink(const dsl::Endpoint& endpoint, Evaluator& evaluator) {
  TRY_LET(name, dsl::parse_simple(endpoint.text("fileName")));
  return std::make_shared<FileSink>(endpoint, std::move(name), evaluator);
}

}  // namespace davit::routes
