#include "routes/endpoints/http_headers.hpp"

#include "net/http/token.hpp"
#include "net/http/url.hpp"

namespace davit::routes {
namespace {

bool is_for_one_hop(std::string_view name) {
  return is_one_of(lowercase(name), {"cache-control", "connection", "content-length", "date",
                                     "expect", "host", "keep-alive", "pragma", "te", "trailer",
                                     "transfer-encoding", "upgrade", "via", "warning"});
}

std::string form_decoded(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  return http::percent_decode(spaced).value_or(spaced);
}

}  // namespace

void add_incoming(dsl::Fields& headers, std::string_view name, std::string_view value) {
  if (is_camel_header(name)) return;
  Json all = headers[name].json;
  if (all.is_null()) {
    all = value;
  } else {
    if (!all.is_array()) all = JsonArray(1, all);
    all.get_array().emplace_back(value);
  }
  headers.set(name, std::move(all));
}

http::Headers outgoing(const dsl::Fields& headers) {
  http::Headers sent;
  for (const auto& [name, value] : headers) {
    // A query parameter may have given a header any name at all.
    if (value.is_null() || is_camel_header(name) || !http::is_token(name) || is_for_one_hop(name))
      continue;
    for (const Json& item : View(value.json).items()) sent.add(name, Value(item).text());
    if (!value.json.is_array()) sent.add(name, value.text());
  }
  return sent;
}

Result<dsl::Uri::Parameters> parse_form(std::string_view text) {
  constexpr std::size_t max_fields = 1024;
  dsl::Uri::Parameters fields;
  for (Halves rest{.after = text}; !rest.after.empty();) {
    rest = cut(rest.after, "&");
    const auto [name, value, found] = cut(rest.before, "=");
    if (!name.empty()) fields.emplace_back(form_decoded(name), form_decoded(value));
    if (fields.size() > max_fields) {
      return fail(Fault::invalid, "a form or query may have at most {} fields", max_fields);
    }
  }
  return fields;
}

}  // namespace davit::routes
