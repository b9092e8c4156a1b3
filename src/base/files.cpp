#include "base/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <cstdlib>

#include "base/text.hpp"
#include "base/unique_fd.hpp"

namespace davit {
namespace {

std::string from_utf16(std::string_view bytes, bool big_endian) {
  std::u16string units;
  for (std::size_t i = 0; i + 1 < bytes.size(); i += 2) {
    const unsigned high = static_cast<unsigned char>(bytes[big_endian ? i : i + 1]);
    const unsigned low = static_cast<unsigned char>(bytes[big_endian ? i + 1 : i]);
    units += static_cast<char16_t>((high << 8U) | low);
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

}  // namespace

Result<std::string> read_file(const Path& path, std::size_t limit) {
  const UniqueFd file(path == "-" ? ::dup(STDIN_FILENO)
                                  : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const auto doing = "cannot read " + path.string();
  if (!file) return fail_errno(doing);
  std::string content;
  std::array<char, 16384> block{};
  while (const auto count = ::read(file.get(), block.data(), block.size())) {
    if (count < 0) return fail_errno(doing);
    content.append(block.data(), count);
    if (content.size() > limit) {
      return fail(Fault::too_large, "{}: it is over the limit of {}", doing, format_bytes(limit));
    }
  }
  return content;
}

Result<std::string> decode_text(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    return from_utf16(bytes.substr(2), bytes.starts_with("\xFE"));
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.remove_prefix(3);
  const auto bad = std::min(find_invalid_utf8(bytes).value_or(bytes.size()), bytes.find('\0'));
  if (bad == bytes.size()) return std::string(bytes);
  return fail(Fault::invalid, "line {} is not UTF-8 text; save the file as UTF-8",
              1 + std::ranges::count(bytes.substr(0, bad), '\n'));
}

Result<std::string> read_text_file(const Path& path) {
  TRY_LET(bytes, read_file(path));
  auto text = decode_text(bytes);
  if (!text) return fail_while("cannot read " + path.string(), text.error());
  return text;
}

Result<> write_private_file(const Path& path, std::string_view content) {
  const auto doing = "cannot write " + path.string();
  std::error_code ignored;  // Creating the file says why.
  std::filesystem::create_directories(path.parent_path(), ignored);
  std::string draft = (path.parent_path() / ".draft-XXXXXX").string();
  const UniqueFd file(::mkostemp(draft.data(), O_CLOEXEC));
  if (!file) return fail_errno(doing);
  if (write_all(file.get(), content) && ::fsync(file.get()) == 0 &&
      ::rename(draft.c_str(), path.c_str()) == 0) {
    return {};
  }
  auto error = fail_errno(doing);
  ::unlink(draft.c_str());
  return error;
}

std::string environment_variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): never set here.
  return value != nullptr ? value : "";
}

}  // namespace davit
