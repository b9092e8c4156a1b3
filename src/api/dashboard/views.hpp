#pragma once

#include "api/request.hpp"

// What the dashboard's page reads. dashboard/types.d.ts describes each reply. They change with the
// page, and are no interface for other programs.
namespace davit::api {

Reply show_session(Request& request);
Reply show_workloads(Request& request);
Reply show_workload(Request& request);
Reply show_traffic(Request& request);
Reply show_sizing(Request& request);
Reply show_logs(Request& request);

/// Makes the call, and tells of its reply in JSON: a function's page must never be served from the
/// dashboard's origin.
Reply call_function(Request& request);

}  // namespace davit::api
