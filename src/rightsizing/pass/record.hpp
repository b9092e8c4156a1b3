#pragma once

#include "rightsizing/pass/census.hpp"
#include "usage/samples.hpp"

namespace davit::rightsizing {

struct Reading {
  Timestamp at;
  Duration span{};  // The time that it stands for.
  usage::ContainerUsages usages;
};

/// Adds the members' use, and their OOM kills, to the subject's history.
void record(const Subject& subject, const Members& members, const Reading& reading, Ledger& ledger);

/// The same for every workload.
void record_workloads(const Census& census, const Reading& reading, Ledger& ledger);

}  // namespace davit::rightsizing
