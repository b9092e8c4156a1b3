#include "cli/sizing/sources.hpp"

namespace davit::cli {
namespace {

Result<std::string> text_of(const Path& file) {
  return file.empty() ? std::string() : read_text_file(file);
}

Result<StringMap> labels_of(const Strings& pairs) {
  StringMap labels;
  for (const std::string& pair : pairs) {
    const auto [name, value, found] = cut(pair, "=");
    if (!found || value.starts_with('"')) {
      return fail(Fault::invalid, "--prometheus-label: {} is not NAME=VALUE, with no quotes",
                  quote(pair));
    }
    labels[std::string(name)] = value;
  }
  return labels;
}

}  // namespace

Flags KubeletOptions::flags() {
  return {{"--kubelet-ca", &authority, "CA of the kubelets, if it is not the cluster's"},
          {"--kubelet-insecure-tls", &insecure, "Do not check kubelets' certificates"}};
}

Result<usage::KubeletTrust> KubeletOptions::trust() const {
  TRY_LET(pem, text_of(authority));
  return usage::KubeletTrust{std::move(pem), insecure};
}

Flags PrometheusOptions::flags() {
  return {{"--prometheus-url", &url, "Read the last ten days of use from this Prometheus"},
          {"--prometheus-token-file", &token_file, "File with its bearer token"},
          {"--prometheus-ca", &authority, "CA of its certificate"},
          {"--prometheus-label", &labels, "NAME=VALUE that this cluster's series have; repeats"}};
}

Result<> PrometheusOptions::check() const {
  if (url.empty()) {
    if (token_file.empty() && authority.empty() && labels.empty()) return {};
    return fail(Fault::invalid, "the other --prometheus flags need --prometheus-url");
  }
  if (const auto parsed = http::parse_url(url); !parsed) {
    return fail_while("--prometheus-url", parsed.error());
  }
  TRY_LET(required, labels_of(labels));
  TRY(usage::Prometheus::create({.url = url, .labels = std::move(required)}));
  return {};
}

Result<std::optional<usage::PrometheusAccess>> PrometheusOptions::access() const {
  if (url.empty()) return std::nullopt;
  TRY_LET(token, text_of(token_file));
  TRY_LET(pem, text_of(authority));
  TRY_LET(required, labels_of(labels));
  usage::PrometheusAccess access{url, std::string(trim(token)), std::move(pem),
                                 std::move(required)};
  TRY(usage::Prometheus::create(access));
  return access;
}

}  // namespace davit::cli
