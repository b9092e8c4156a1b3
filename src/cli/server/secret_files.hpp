#pragma once

#include "base/files.hpp"
#include "gateway/credentials.hpp"
#include "net/task.hpp"
#include "net/tls.hpp"

// The password and the certificate, which are replaced under a running server. What cannot be used
// is told in the log, and the last good one stays.
namespace davit::cli {

Result<std::string> read_password(const Path& file);
Task<> follow_password(Path file, gateway::Credentials credentials);

Result<net::TlsContext> read_certificate(const Path& certificate, const Path& key);
Task<> follow_certificate(Path certificate, Path key, Replaceable<net::TlsContext> tls);

}  // namespace davit::cli
