#include "diagnosis/explain.hpp"

#include "cli/diagnosis/commands.hpp"
#include "cli/terminal.hpp"
#include "diagnosis/placement.hpp"
#include "dialects/openfaas/function.hpp"

namespace davit::cli {
namespace {

struct ExplainOptions : DiagnosisOptions {
  std::string name;
};

Result<> print_answers(const std::vector<diagnosis::Answer>& answers, std::string_view format) {
  JsonArray json;
  std::string_view last_subject;
  for (const auto& [subject, topic, sentence, details] : answers) {
    json.emplace_back(JsonObject{{"subject", subject},
                                 {"topic", topic},
                                 {"sentence", sentence},
                                 {"details", to_json(details)}});
    if (format == "json") continue;
    if (std::exchange(last_subject, subject) != subject) say("{}", subject);
    say("  {:<11}{}", topic + ':', sentence);
    for (const std::string& detail : details) say("{:13}- {}", "", detail);
  }
  return format == "json" ? print_json(json) : Result<>();
}

Task<Result<>> explain(const ExplainOptions& options) {
  CO_TRY_LET(api, connect_to_cluster(options.cluster));
  Strings namespaces = {options.ns.empty() ? api->config().default_namespace : options.ns};
  if (options.ns.empty() && namespaces.front() != openfaas::default_namespace)
    namespaces.emplace_back(openfaas::default_namespace);
  std::set<std::string> forbidden;
  for (const std::string& ns : namespaces) {
    CO_TRY_LET(snapshot, co_await diagnosis::Snapshot::take(*api, ns, options.system_namespace));
    forbidden.insert(snapshot.forbidden.begin(), snapshot.forbidden.end());
    const std::vector<View> subjects = diagnosis::subjects_named(options.name, snapshot);
    if (subjects.empty()) continue;
    if (!snapshot.forbidden.empty())
      tell("warning: this is incomplete, as you may not list {}",
           diagnosis::listed(snapshot.forbidden));
    std::vector<diagnosis::Answer> answers;
    for (const View subject : subjects)
      std::ranges::move(diagnosis::explain(subject, snapshot), std::back_inserter(answers));
    if (answers.empty())
      tell("{} has no pods, and its status tells of no trouble.",
           diagnosis::title_of(subjects.front()));
    co_return print_answers(answers, options.format);
  }
  co_return fail(Fault::not_found, "there is no workload {} in {}{}", quote(options.name),
                 join(namespaces, " or "),
                 forbidden.empty() ? "" : ", among those that you may list");
}

}  // namespace

Command explain_command() {
  auto options = std::make_shared<ExplainOptions>();
  return {.name = "explain",
          .help = "Say why a workload's pods wait, why they restarted, and why there are so many",
          .examples = {"davit explain hello", "davit explain deployment/cart -n shop"},
          .flags = Flags{{"NAME", &options->name, "A name, or KIND/NAME", Need::required}} +
                   options->flags(
                       "Where it is; the context's namespace and then openfaas-fn by default"),
          .run = run_with(options, explain)};
}

}  // namespace davit::cli
