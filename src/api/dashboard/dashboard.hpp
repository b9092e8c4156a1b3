#pragma once

#include "api/request.hpp"
#include "gateway/credentials.hpp"

namespace davit::api {

/// Answers the dashboard's listener: the page, and the routes that it reads. No function is served
/// from this origin, so a browser may hold the password for it.
class Dashboard {
 public:
  Dashboard(Backend& backend, gateway::Credentials admin, gateway::Credentials viewer)
      : backend_(backend), admin_(std::move(admin)), viewer_(std::move(viewer)) {}

  Task<> handle(http::Exchange& exchange);

 private:
  Task<> serve_route(http::Exchange& exchange, bool is_admin);

  Backend& backend_;
  gateway::Credentials admin_;
  gateway::Credentials viewer_;
};

}  // namespace davit::api
