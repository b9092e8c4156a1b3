#include "cli/offline/gzip.hpp"

#include <unistd.h>
#include <zlib.h>

#include <array>
#include <memory>

namespace davit::cli {
namespace {

using GzipFile = std::unique_ptr<gzFile_s, decltype(&::gzclose)>;

}  // namespace

Result<std::string> read_maybe_gzipped(const Path& path, std::size_t limit) {
  const std::string doing = "cannot read " + path.string();
  const GzipFile file(
      path == "-" ? ::gzdopen(::dup(STDIN_FILENO), "rb") : ::gzopen(path.c_str(), "rbe"),
      ::gzclose);
  if (!file) return fail_errno(doing);
  std::string bytes;
  std::array<char, 65536> block{};
  while (const auto count = ::gzfread(block.data(), 1, block.size(), file.get())) {
    bytes.append(block.data(), count);
    if (bytes.size() > limit) {
      return fail(Fault::too_large, "{}: it is over the limit of {} MiB", doing, limit >> 20U);
    }
  }
  int code = Z_OK;
  ::gzerror(file.get(), &code);
  if (code == Z_ERRNO) return fail_errno(doing);
  if (code != Z_OK) return fail(Fault::invalid, "{}: it is damaged or cut short", doing);
  return bytes;
}

Result<> write_maybe_gzipped(const Path& path, std::string_view bytes) {
  GzipFile file(::gzopen(path.c_str(), path.extension() == ".gz" ? "wbe" : "wTe"), ::gzclose);
  if (file && ::gzfwrite(bytes.data(), 1, bytes.size(), file.get()) == bytes.size() &&
      ::gzclose(file.release()) == Z_OK) {
    return {};
  }
  return fail_errno("cannot write " + path.string());
}

}  // namespace davit::cli
