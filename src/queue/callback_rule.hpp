#pragma once

#include <array>

#include "net/http/url.hpp"

namespace davit::queue {

/// Every callback bears this, and the management API answers nothing that does. So no name, Service
/// or proxy that leads back to a gateway is a way in.
constexpr std::string_view callback_header = "X-Davit-Callback";

constexpr std::string_view not_for_callbacks = "a callback may only call a function";

struct CallbackUrl {
  http::Url server;
  std::string target;  // The path and query as they were written.

  static Result<CallbackUrl> parse(std::string_view text);
};

/// Where callbacks may go. Anyone may ask for one, so it must not reach what only Davit can.
class CallbackRule {
 public:
  struct Own {
    net::Address gateway;
    std::uint16_t metrics_port = 0;
  };

  /// Each of `allowed` is a host, `*.domain` or a network, with `:port` or without. With none, all
  /// places are allowed that are not forbidden.
  static Result<CallbackRule> create(const Strings& allowed, Own own);

  /// Judges a URL whose host has the address `ip`. With no `ip`, it refuses only what no address
  /// could make right.
  Result<> check(const CallbackUrl& url, const std::string& ip = {}) const;

 private:
  using Ip = std::array<std::uint8_t, 16>;  // Version 4 is mapped into version 6.
  struct Network {
    Ip first{};
    int bits = 0;

    static std::optional<Network> parse(std::string_view text);
    bool holds(const Ip& ip) const;
  };
  struct Place {
    std::string host;
    std::optional<Network> network;
    std::uint16_t port = 0;  // 0 is any.

    bool admits(const net::Address& address, const std::optional<Ip>& ip) const;
  };

  static std::optional<Ip> parse_ip(const std::string& text);
  static bool is_in(const Ip& ip, std::initializer_list<std::string_view> networks);
  bool is_own_api(const CallbackUrl& url, const Ip& ip) const;

  std::vector<Place> allowed_;
  Own own_;
};

}  // namespace davit::queue
