#pragma once

#include "kube/api.hpp"
#include "rightsizing/advice/ledger.hpp"

namespace davit::rightsizing {

/// The stock recommender's checkpoints in a namespace, by the name of their VPA. They are only
/// read. Without their CRD there are none.
Task<Result<std::map<std::string, Histories>>> read_checkpoints(kube::Api& api, std::string ns);

}  // namespace davit::rightsizing
