// Boost.JSON's own parser can be a bit off in a number of more than 15 digits, which would change
// the messages that routes pass on.

#include <boost/json/basic_parser_impl.hpp>

#include "base/json.hpp"

namespace davit {
namespace {

class Builder {
 public:
  using Code = boost::json::error_code;
  using Text = boost::json::string_view;

  static constexpr std::size_t max_object_size = JsonObject::max_size();
  static constexpr std::size_t max_array_size = JsonArray::max_size();
  static constexpr std::size_t max_key_size = boost::json::string::max_size();
  static constexpr std::size_t max_string_size = boost::json::string::max_size();

  Builder() { stack_.reset(); }
  Json take() { return stack_.release(); }

  bool on_document_begin(Code&) { return true; }
  bool on_document_end(Code&) { return true; }
  bool on_object_begin(Code&) { return true; }
  bool on_array_begin(Code&) { return true; }
  bool on_comment_part(Text, Code&) { return true; }
  bool on_comment(Text, Code&) { return true; }
  bool on_object_end(std::size_t size, Code&) { return stack_.push_object(size), true; }
  bool on_array_end(std::size_t size, Code&) { return stack_.push_array(size), true; }
  bool on_key_part(Text text, std::size_t, Code&) { return stack_.push_chars(text), true; }
  bool on_key(Text text, std::size_t, Code&) { return stack_.push_key(text), true; }
  bool on_string_part(Text text, std::size_t, Code&) { return stack_.push_chars(text), true; }
  bool on_string(Text text, std::size_t, Code&) { return stack_.push_string(text), true; }
  bool on_bool(bool value, Code&) { return stack_.push_bool(value), true; }
  bool on_null(Code&) { return stack_.push_null(), true; }
  bool on_int64(std::int64_t value, Text, Code&) { return stack_.push_int64(value), true; }
  bool on_uint64(std::uint64_t value, Text, Code&) { return stack_.push_uint64(value), true; }
  // The input comes whole, so a number is never in parts.
  bool on_number_part(Text, Code&) { return true; }
  bool on_double(double rough, Text text, Code&) {
    stack_.push_double(parse_number(text).value_or(rough));
    return true;
  }

 private:
  boost::json::value_stack stack_;
};

}  // namespace

Result<Json> parse_json(std::string_view text, std::size_t max_depth) {
  boost::json::parse_options options;
  options.max_depth = max_depth;
  boost::json::basic_parser<Builder> parser(options);
  boost::json::error_code error;
  const std::size_t used = parser.write_some(false, text.data(), text.size(), error);
  if (!error && used < text.size()) error = boost::json::error::extra_data;
  if (error) return fail(Fault::invalid, "not valid JSON: {}", error.message());
  return parser.handler().take();
}

}  // namespace davit
