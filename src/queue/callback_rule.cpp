#include "queue/callback_rule.hpp"

#include <arpa/inet.h>

#include "base/names.hpp"

namespace davit::queue {
namespace {

constexpr int ipv4_offset = 12;

std::string plain_host(std::string_view host) {
  if (host.ends_with('.')) host.remove_suffix(1);
  return lowercase(host);
}

}  // namespace

Result<CallbackUrl> CallbackUrl::parse(std::string_view text) {
  TRY_LET(server, http::parse_url(text));
  return CallbackUrl{std::move(server), http::split_url(text).target};
}

std::optional<CallbackRule::Ip> CallbackRule::parse_ip(const std::string& text) {
  Ip ip{};
  // inet_aton also reads the octal, hexadecimal and short forms, as a resolver would.
  if (in_addr v4{}; ::inet_aton(text.c_str(), &v4) != 0) {
    std::memcpy(&ip[ipv4_offset], &v4, sizeof v4);
  } else if (::inet_pton(AF_INET6, std::string(cut(text, "%").before).c_str(), ip.data()) != 1) {
    return std::nullopt;
  } else if (constexpr Network nat64{{0, 0x64, 0xff, 0x9b}, 96}; !nat64.holds(ip)) {
    return ip;
  }
  std::fill_n(ip.begin(), ipv4_offset, 0);
  ip[10] = ip[11] = 0xff;
  return ip;
}

std::optional<CallbackRule::Network> CallbackRule::Network::parse(std::string_view text) {
  const auto halves = cut(text, "/");
  const int width = halves.before.contains(':') ? 128 : 32;
  const auto ip = parse_ip(std::string(halves.before));
  const auto length = halves.found ? parse_integer(halves.after).value_or(-1) : width;
  if (!ip || length < 0 || length > width) return std::nullopt;
  return Network{*ip, static_cast<int>(length) + 128 - width};
}

bool CallbackRule::Network::holds(const Ip& ip) const {
  for (int bit = 0; bit < bits; ++bit) {
    if (((ip.at(bit / 8) ^ first.at(bit / 8)) & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

bool CallbackRule::is_in(const Ip& ip, std::initializer_list<std::string_view> networks) {
  return std::ranges::any_of(
      networks, [&](std::string_view text) { return Network::parse(text)->holds(ip); });
}

bool CallbackRule::Place::admits(const net::Address& address, const std::optional<Ip>& ip) const {
  if (port != 0 && port != address.port) return false;
  if (network) return !ip || network->holds(*ip);
  const std::string name = plain_host(address.host);
  return host.starts_with('*') ? name.ends_with(host.substr(1)) : name == host;
}

Result<CallbackRule> CallbackRule::create(const Strings& allowed, Own own) {
  CallbackRule rule;
  rule.own_ = std::move(own);
  for (const std::string& text : allowed) {
    const bool has_port = std::ranges::count(text, ':') == 1 || text.contains("]:");
    const auto address =
        has_port ? net::parse_address(text).value_or(net::Address()) : net::Address{.host = text};
    Place place{plain_host(address.host), Network::parse(address.host), address.port};
    const std::string domain = place.host.substr(place.host.starts_with("*.") ? 2 : 0);
    if (!place.network && !is_dns_subdomain(domain)) {
      return fail(Fault::invalid,
                  "{} is not a place such as hooks.example.com:443, *.example.com or 10.0.0.0/8",
                  quote(text));
    }
    rule.allowed_.push_back(std::move(place));
  }
  return rule;
}

bool CallbackRule::is_own_api(const CallbackUrl& url, const Ip& ip) const {
  if (!is_in(ip, {"127.0.0.0/8", "::1"}) && ip != parse_ip(own_.gateway.host)) return false;
  const std::uint16_t port = url.server.address.port;
  const bool is_call =
      url.target.starts_with("/function/") || url.target.starts_with("/async-function/");
  return port == own_.metrics_port || (port == own_.gateway.port && !is_call);
}

Result<> CallbackRule::check(const CallbackUrl& url, const std::string& ip) const {
  const net::Address& address = url.server.address;
  const auto known = parse_ip(ip.empty() ? address.host : ip);
  const auto refuse = [&](std::string_view why) {
    return fail(Fault::forbidden, "a callback may not go to {}: {}", url.server.authority, why);
  };
  if (!known && !ip.empty()) return refuse("its address cannot be read");
  // The last two are where some clouds keep their metadata.
  if (known && is_in(*known, {"169.254.0.0/16", "fe80::/10", "100.100.100.200", "fd00:ec2::/32"})) {
    return refuse("it is a link-local or metadata address");
  }
  if (known && is_in(*known, {"0.0.0.0/8", "224.0.0.0/3", "::", "ff00::/8"})) {
    return refuse("it is not the address of one host");
  }
  if (known && is_own_api(url, *known)) {
    return refuse("of Davit's own routes, only /function/ and /async-function/ take callbacks");
  }
  const auto admits = [&](const Place& place) { return place.admits(address, known); };
  if (!allowed_.empty() && std::ranges::none_of(allowed_, admits)) {
    return refuse("--callback-allow does not list it");
  }
  return {};
}

}  // namespace davit::queue
