#pragma once

#include "kube/api.hpp"

namespace davit::kube {

/// Writes Events in the background. Under a flood they are dropped, as nothing may wait on them.
class Recorder {
 public:
  enum class Type : std::uint8_t { normal, warning };

  explicit Recorder(Api& api) : api_(api) {}
  void record(const Resource& resource, View object, Type type, std::string_view reason,
              std::string_view message);

 private:
  Task<> write(Json event);

  Api& api_;
  Jobs writes_;
};

}  // namespace davit::kube
