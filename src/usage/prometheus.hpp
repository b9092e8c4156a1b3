#pragma once

#include "base/files.hpp"
#include "net/http/client.hpp"
#include "usage/samples.hpp"

namespace davit::usage {

struct PrometheusAccess {
  std::string url;
  std::string token;
  std::string authority;  // PEM. By default the system's.
  StringMap labels;       // That every series must have, where one store holds several clusters.
};

/// Reads containers' past use from cAdvisor's series, and pods' owners from kube-state-metrics's.
class Prometheus {
 public:
  /// Each step's mean CPU and peak memory, by the time at which the step ends.
  using Past = std::map<Container, std::vector<std::pair<Timestamp, Usage>>>;
  struct Owner {
    std::string kind;
    std::string name;
    auto operator<=>(const Owner&) const = default;
  };

  static constexpr Duration step = 5min;

  static Result<Prometheus> create(PrometheusAccess access);

  /// The steps that end from `first` to `last`.
  Task<Result<Past>> usage(const std::string& ns, Timestamp first, Timestamp last);
  /// By the pod's name: what owned it, or owned its ReplicaSet or Job.
  Task<Result<std::map<std::string, Owner>>> owners(const std::string& ns, Duration back);

 private:
  Prometheus(http::Client client, PrometheusAccess access)
      : client_(std::move(client)), access_(std::move(access)) {}

  std::string matchers(const std::string& ns) const;
  Task<Result<Json>> ask(std::string endpoint, StringMap parameters);
  Task<Result<std::map<std::string, Owner>>> owners_in(std::string_view metric,
                                                       std::string_view label,
                                                       const std::string& ns, Duration back);

  http::Client client_;
  PrometheusAccess access_;
};

}  // namespace davit::usage
