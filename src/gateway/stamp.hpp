#pragma once

#include <array>
#include <string>

#include "gateway/credentials.hpp"
#include "net/http/message.hpp"

namespace davit::gateway {

/// A call's id and time of arrival, and the headers that the gateway writes in each direction.
class Stamp {
 public:
  explicit Stamp(const http::Head& request);
  Stamp(const Stamp&) = delete;
  Stamp& operator=(const Stamp&) = delete;

  std::string_view id() const { return id_; }
  void write_request_headers(std::string& out, std::string_view replica_host,
                             std::string_view caller_ip, const Credentials& credentials) const;
  void write_reply_headers(std::string& out, const http::Head& reply, Duration elapsed) const;
  /// A reply that the gateway makes itself.
  http::Response refusal(int status, std::string_view message) const;

 private:
  std::string_view arrival() const { return {arrival_.data(), arrival_.size()}; }

  const http::Head& request_;
  std::array<char, 36> new_id_{};
  std::string_view id_;
  fmt::format_int arrival_;
};

}  // namespace davit::gateway
