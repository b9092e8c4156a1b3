#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/field.hpp"
#include "base/yaml.hpp"

namespace davit {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// The one document of a YAML literal. Anything else fails the test.
inline Document document(std::string_view text) {
  YamlFile file = load_yaml(text);
  for (const SyntaxError& error : file.errors) ADD_FAILURE() << error.message << " in " << text;
  EXPECT_EQ(file.documents.size(), 1U) << text;
  return file.documents.empty() ? Document() : std::move(file.documents.front());
}

inline Json yaml(std::string_view text) { return document(text).json; }
inline JsonObject yaml_object(std::string_view text) { return yaml(text).as_object(); }

/// The value of a result that has to be good.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return std::move(*result);
}

template <class T>
T must(std::optional<T> value) {
  if (!value) throw std::runtime_error("there is no value");
  return std::move(*value);
}

/// The message of a failure, or empty text for a success.
template <class T>
std::string error_of(const Result<T>& result) {
  return result ? "" : result.error().message;
}

/// A YAML literal as a user's input, with the problems that reading it has raised.
class Input {
 public:
  explicit Input(std::string_view text) : document_(document(text)) {}

  Field field() { return {document_, problems}; }
  Field operator[](std::string_view key) { return field()[key]; }
  Strings errors() const { return problems.messages(Severity::error); }
  Strings warnings() const { return problems.messages(Severity::warning); }

  Problems problems;

 private:
  Document document_;
};

}  // namespace davit
