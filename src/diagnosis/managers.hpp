#pragma once

#include "diagnosis/changes.hpp"

// What an object's `managedFields` say of who wrote what.
namespace davit::diagnosis {

struct Writer {
  std::string name;
  std::string time;  // Of its last write to any field.
  bool applies = false;
  bool through_scale = false;
};

/// Those who manage the field at `path`, or anything under it. The latest is last.
std::vector<Writer> writers_of(View object, std::span<const Change::Step> path);

}  // namespace davit::diagnosis
