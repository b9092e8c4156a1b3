#include <unistd.h>

#include <csignal>

#include "base/crypto.hpp"
#include "cli/client/commands.hpp"
#include "cli/client/rest_client.hpp"
#include "cli/terminal.hpp"
#include "net/http/token.hpp"

namespace davit::cli {
namespace {

constexpr std::size_t max_body_bytes = std::size_t{256} << 20U;

struct InvokeOptions {
  ClientOptions client{.timeout = 24h};  // The function's own deadline is the one that counts.
  std::string name;
  std::string method = "POST";
  std::string path;
  std::string content_type = "text/plain";
  Strings query;
  Strings headers;
  std::string signature_header;
  std::string key;
  bool async = false;
};

Result<http::Headers> headers_of(const InvokeOptions& options) {
  http::Headers headers;
  for (const std::string_view header : options.headers) {
    const std::size_t separator = header.find_first_of(":=");
    const std::string_view name = trim(header.substr(0, separator));
    if (separator == std::string_view::npos || !http::is_token(name)) {
      return fail(Fault::invalid, "--header takes \"Name: value\" or Name=value");
    }
    for (const auto* own : {"Host", "Content-Length", "Transfer-Encoding"}) {
      if (equals_ignoring_case(name, own)) return fail(Fault::invalid, "{} cannot be set", own);
    }
    headers.add(name, trim(header.substr(separator + 1)));
  }
  if (!headers.find("Content-Type")) headers.add("Content-Type", options.content_type);
  return headers;
}

/// The part of the target after the function's name.
Result<std::string> path_and_query(const InvokeOptions& options) {
  if (std::ranges::any_of(options.path, [](unsigned char c) { return c <= ' ' || c > '~'; })) {
    return fail(Fault::invalid, "--path must be percent-encoded");
  }
  std::string target = options.path;
  if (!target.empty() && !target.starts_with('/')) target.insert(0, "/");
  for (const std::string& parameter : options.query) {
    const auto [name, value, found] = cut(parameter, "=");
    if (!found || name.empty()) return fail(Fault::invalid, "--query takes KEY=VALUE");
    target += fmt::format("{}{}={}", target.contains('?') ? '&' : '?', http::percent_encode(name),
                          http::percent_encode(value));
  }
  return target;
}

Result<http::Request> request_of(const InvokeOptions& options, const Key& function) {
  if (!http::is_token(options.method)) {
    return fail(Fault::invalid, "{} is not a method", quote(options.method));
  }
  if (options.key.empty() ? !options.signature_header.empty()
                          : !http::is_token(options.signature_header)) {
    return fail(Fault::invalid, "--sign, with the name of a header, and --key go together");
  }
  TRY_LET(headers, headers_of(options));
  TRY_LET(rest, path_and_query(options));
  return http::Request{.method = uppercase(options.method),
                       .target = fmt::format("/{}function/{}{}", options.async ? "async-" : "",
                                             http::percent_encode(qualified_name(function)), rest),
                       .headers = std::move(headers),
                       .timeout = options.client.timeout};
}

Result<std::string> read_body(std::string_view method) {
  if (::isatty(STDIN_FILENO) != 0) {
    if (method == "GET" || method == "HEAD") return {};
    tell("Reading the body from the terminal; end it with Ctrl-D.");
  }
  return read_file("-", max_body_bytes);
}

/// A server may refuse a body half way. Its reply then says why, so that is no failure here.
Task<> send_body(http::Writer& writer, std::string_view body, Instant deadline) {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);  // Which a write under TLS would raise.
  std::ignore = co_await writer.write(body, true, deadline);
  std::ignore = std::signal(SIGPIPE, SIG_DFL);
}

Task<Result<>> print_reply(http::Reader& reply, std::string_view method, Instant deadline) {
  using Expect = http::Reader::Expect;
  constexpr std::size_t max_error_bytes = std::size_t{1} << 20U;
  const auto head =
      co_await reply.read_head(method == "HEAD" ? Expect::reply_to_head : Expect::reply, deadline);
  if (!head) co_return fail_while("no reply", head.error());
  if (const int status = reply.head().status; status >= 300) {
    const auto body = co_await reply.read_all(max_error_bytes, deadline);
    for (const std::string& line : split(body.value_or(""), '\n')) tell("{}", line);
    co_return fail(http::fault_of(status), "the call gave {} {}", status,
                   http::reason_phrase(status));
  }
  while (true) {
    const auto piece = co_await reply.read_body(deadline);
    if (!piece) co_return fail_while("the reply broke off", piece.error());
    if (piece->empty()) co_return {};
    CO_TRY(print(*piece));
  }
}

Task<Result<Exit>> invoke(const InvokeOptions& options) {
  CO_TRY_LET(client, RestClient::create(options.client));
  auto request = request_of(options, client.key_of(options.name));
  if (!request) co_return wrong_usage(request.error().message);
  CO_TRY_LET(body, read_body(request->method));
  if (!options.key.empty()) {
    request->headers.add(options.signature_header, "sha256=" + hmac_sha256_hex(options.key, body));
  }
  request->body = std::move(body);

  const Instant deadline = after(options.client.timeout);
  CO_TRY_LET(connection, co_await client.anonymous().begin(*request));
  Job sender;  // A function may answer as it reads, and would block if nobody listened.
  sender.start(send_body(connection->writer, request->body, deadline));
  CO_TRY(co_await print_reply(connection->reader, request->method, deadline));
  if (options.async) tell("Queued as call {}", connection->reader.head().headers["X-Call-Id"]);
  co_return Exit::done;
}

}  // namespace

Command invoke_command() {
  auto options = std::make_shared<InvokeOptions>();
  const Flags flags = {
      {"NAME", &options->name, "The function", Need::required},
      {"-m,--method", &options->method, "The HTTP method"},
      {"--path", &options->path, "The path that the function sees"},
      {"--query", &options->query, "Add a query parameter, as KEY=VALUE"},
      {"-H,--header", &options->headers, "Add a header, as \"Name: value\""},
      {"--content-type", &options->content_type, "The type of the body"},
      {"--sign", &options->signature_header, "Put the body's HMAC-SHA256 in this header"},
      {"--key", &options->key, "The key for --sign"},
      {"-a,--async", &options->async, "Queue the call, on a server that has a queue"}};
  return {.name = "invoke",
          .help = "Call a function with standard input as the body, and print its reply",
          .examples = {"echo Ada | davit invoke hello",
                       "davit invoke search -m GET --query q=boats </dev/null"},
          .flags = flags + client_flags(options->client),
          .run = run_with(options, invoke)};
}

}  // namespace davit::cli
