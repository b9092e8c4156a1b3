#include <yaml.h>

#include "base/yaml.hpp"

namespace davit {
namespace {

/// True if some YAML reader would take the unquoted text for another type, such as a date.
bool needs_quotes(std::string_view text) {
  if (!plain_scalar(text).is_string() || text == "<<" || text == "=") return true;
  if (text.starts_with('.') || text.starts_with("-.") || text.starts_with("+.")) return true;
  return text.starts_with("0b") || text.starts_with("0x") ||
         text.find_first_not_of("0123456789+-_.:eETZ ") == std::string_view::npos;
}

class Writer {
 public:
  explicit Writer(std::string& out) {
    yaml_emitter_initialize(&emitter_);
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, -1);
    yaml_emitter_set_output(&emitter_, append, &out);
  }
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() { yaml_emitter_delete(&emitter_); }

  void document(const Json& json) {
    emit(yaml_stream_start_event_initialize, YAML_UTF8_ENCODING);
    emit(yaml_document_start_event_initialize, nullptr, nullptr, nullptr, 1);
    node(json);
    emit(yaml_document_end_event_initialize, 1);
    yaml_emitter_flush(&emitter_);
  }

 private:
  static int append(void* out, unsigned char* bytes, std::size_t size) {
    static_cast<std::string*>(out)->append(reinterpret_cast<const char*>(bytes), size);
    return 1;
  }

  void emit(auto initialize, auto... arguments) {
    yaml_event_t event;
    if (initialize(&event, arguments...) != 0) yaml_emitter_emit(&emitter_, &event);
  }

  void scalar(const std::string& text, yaml_scalar_style_t style) {
    emit(yaml_scalar_event_initialize, nullptr, nullptr,
         reinterpret_cast<const yaml_char_t*>(text.c_str()), static_cast<int>(text.size()), 1, 1,
         style);
  }

  void text(std::string_view value) {
    auto style = value.contains('\n') ? YAML_LITERAL_SCALAR_STYLE : YAML_ANY_SCALAR_STYLE;
    if (needs_quotes(value)) style = YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    scalar(mend_utf8(value), style);
  }

  void node(const Json& json) {
    if (json.is_object()) {
      emit(yaml_mapping_start_event_initialize, nullptr, nullptr, 1, YAML_BLOCK_MAPPING_STYLE);
      for (const auto& [key, value] : json.get_object()) {
        text(key);
        node(value);
      }
      emit(yaml_mapping_end_event_initialize);
    } else if (json.is_array()) {
      emit(yaml_sequence_start_event_initialize, nullptr, nullptr, 1, YAML_BLOCK_SEQUENCE_STYLE);
      for (const Json& item : json.get_array()) node(item);
      emit(yaml_sequence_end_event_initialize);
    } else if (json.is_string()) {
      text(json.get_string());
    } else {
      scalar(std::string(trim(to_pretty_string(json))), YAML_PLAIN_SCALAR_STYLE);
    }
  }

  yaml_emitter_t emitter_{};
};

}  // namespace

std::string to_yaml(const Json& json) {
  std::string out;
  Writer(out).document(json);
  return out;
}

}  // namespace davit
