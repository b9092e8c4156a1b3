// The mode that serves files.

#include <fcntl.h>

#include "watchdog/handler.hpp"

namespace davit::watchdog {
namespace {

namespace fs = std::filesystem;

std::string_view content_type_of(const Path& file) {
  static const StringMap types = {{".html", "text/html; charset=utf-8"},
                                  {".htm", "text/html; charset=utf-8"},
                                  {".css", "text/css; charset=utf-8"},
                                  {".js", "text/javascript; charset=utf-8"},
                                  {".mjs", "text/javascript; charset=utf-8"},
                                  {".txt", "text/plain; charset=utf-8"},
                                  {".md", "text/plain; charset=utf-8"},
                                  {".csv", "text/csv; charset=utf-8"},
                                  {".json", "application/json"},
                                  {".xml", "application/xml"},
                                  {".pdf", "application/pdf"},
                                  {".wasm", "application/wasm"},
                                  {".svg", "image/svg+xml"},
                                  {".png", "image/png"},
                                  {".jpg", "image/jpeg"},
                                  {".jpeg", "image/jpeg"},
                                  {".gif", "image/gif"},
                                  {".webp", "image/webp"},
                                  {".avif", "image/avif"},
                                  {".ico", "image/x-icon"},
                                  {".woff", "font/woff"},
                                  {".woff2", "font/woff2"},
                                  {".mp4", "video/mp4"},
                                  {".mp3", "audio/mpeg"}};
  const auto type = lookup(types, lowercase(file.extension().string()));
  return type.empty() ? "application/octet-stream" : type;
}

Task<Result<>> send(net::Stream& file, std::uint64_t left, const Call& call) {
  http::Exchange& exchange = call.exchange;
  if (left >= net::Stream::worth_splicing) {
    CO_TRY(co_await exchange.write("", false, call.deadline()));
    CO_TRY_LET(moved, co_await file.splice_to(exchange.tunnel(), left, call.deadline()));
    left -= moved;
  }
  std::string block(std::min<std::uint64_t>(left, net::Stream::max_buffer), '\0');
  do {
    const auto count = ::read(file.fd(), block.data(), std::min<std::uint64_t>(left, block.size()));
    if (count <= 0 && left > 0) co_return fail(Fault::unavailable, "the file has become shorter");
    left -= count;
    CO_TRY(co_await exchange.write(std::string_view(block).substr(0, count), left == 0,
                                   call.deadline()));
  } while (left > 0);
  co_return {};
}

class StaticHandler final : public Handler {
 public:
  explicit StaticHandler(Path root) : root_(std::move(root)) {}

  Task<> handle(const Call& call) override {
    http::Exchange& exchange = call.exchange;
    const std::string_view path = exchange.request().path();
    std::error_code error;
    auto file = inside_root(path);
    if (file && fs::is_directory(*file, error)) {
      if (!path.ends_with('/')) {
        // Relative, as the gateway's prefix is not known here.
        const auto query = std::string_view(exchange.request().target).substr(path.size());
        const auto location = fmt::format("./{}/{}", path.substr(path.rfind('/') + 1), query);
        co_return co_await exchange.respond({.status = 301, .headers = {{"Location", location}}});
      }
      file = inside_root(fmt::format("{}index.html", path));
    }
    const bool regular = file && fs::is_regular_file(*file, error);
    UniqueFd content(regular ? ::open(file->c_str(), O_RDONLY | O_CLOEXEC) : -1);
    if (!regular || !content) {
      co_return co_await exchange.respond(http::text_response(404, "not found"));
    }

    const std::uint64_t size = fs::file_size(*file, error);
    exchange.start_reply(200, {{"Content-Type", content_type_of(*file)}}, size);
    net::Stream source(Descriptor(std::move(content)), net::Stream::Kind::pipe);
    std::ignore = co_await send(source, exchange.request().method == "HEAD" ? 0 : size, call);
  }

 private:
  /// The file that a URL's path names, unless dots or links lead out of the root.
  std::optional<Path> inside_root(std::string_view path) const {
    const auto decoded = http::percent_decode(path);
    if (!decoded || decoded->contains('\0')) return std::nullopt;
    std::error_code error;
    Path file = fs::canonical(root_ / Path(*decoded).relative_path(), error);
    if (error || std::ranges::mismatch(root_, file).in1 != root_.end()) return std::nullopt;
    return file;
  }

  Path root_;
};

}  // namespace

Result<std::unique_ptr<Handler>> make_static_handler(const Settings& settings) {
  std::error_code error;
  Path root = fs::canonical(settings.static_path, error);
  if (error || !fs::is_directory(root, error)) {
    return fail(Fault::invalid, "static_path: {} is not a folder",
                quote(settings.static_path.string()));
  }
  return std::make_unique<StaticHandler>(std::move(root));
}

}  // namespace davit::watchdog
