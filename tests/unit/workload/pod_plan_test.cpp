#include "workload/pod_plan.hpp"

#include "support.hpp"

namespace davit {
namespace {

constexpr std::string_view required = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view preferred = "preferredDuringSchedulingIgnoredDuringExecution";

/// Writes REQUIRED and PREFERRED out, which would otherwise fill every line.
std::string in_full(std::string text) {
  for (const auto& [mark, key] :
       StringMap{{"REQUIRED", std::string(required)}, {"PREFERRED", std::string(preferred)}}) {
    while (text.contains(mark)) text.replace(text.find(mark), mark.size(), key);
  }
  return text;
}

Profile profile_of(const std::string& name, std::string_view spec) {
  Input input(in_full(fmt::format("metadata: {{name: {}}}\nspec: {}", name, spec)));
  return read_profile(input.field());
}

class PodPlanning : public testing::Test {
 protected:
  void use_profile(std::string_view spec) {
    const std::string name = fmt::format("p{}", profiles.size() + 1);
    profiles[name] = profile_of(name, spec);
    workload.placement.profiles.push_back(name);
  }
  static void constrain(Placement& placement, const Strings& texts) {
    for (const auto& text : texts) placement.constraints.push_back(must(parse_constraint(text)));
  }
  Result<PodPlan> plan() const { return plan_pods(workload, pool, profiles); }

  /// The part of the pod spec at a path such as `affinity/nodeAffinity`, or null.
  Json at(const std::string& path) const {
    const Json spec = must(plan()).spec;
    boost::json::error_code absent;
    const Json* found = spec.find_pointer("/" + in_full(path), absent);
    return found != nullptr ? *found : Json();
  }

  Workload workload{
      .key = {"ns", "fn"},
      .selector = {{"app", "fn"}},
      .pod_labels = {{"app", "fn"}, {"team", "x"}},
      .pod = yaml_object("containers: [{name: fn, image: i, resources: {limits: {cpu: '1'}}}]")};
  Pool pool;
  Profiles profiles;
};

TEST_F(PodPlanning, EqualitiesBecomeANodeSelectorAndTheRestAffinity) {
  constrain(workload.placement, {"arch == amd64", "edge=", "zone != a", "disk in (a,b)"});
  constrain(pool.placement, {"gpu", "!spot"});
  EXPECT_EQ(at("nodeSelector"), yaml("{arch: amd64, edge: ''}"));
  EXPECT_EQ(at("affinity/nodeAffinity/REQUIRED/nodeSelectorTerms"), yaml(R"(
    - matchExpressions:
      - {key: zone, operator: NotIn, values: [a]}
      - {key: disk, operator: In, values: [a, b]}
      - {key: gpu, operator: Exists}
      - {key: spot, operator: DoesNotExist})"));
}

TEST_F(PodPlanning, RequiredNodeTermsAndConstraintsMustAllHold) {
  use_profile(R"({affinity: {nodeAffinity: {REQUIRED: {nodeSelectorTerms: [
      {matchExpressions: [{key: a}]}, {matchFields: [{key: b}]}]}}}})");
  use_profile(R"({podSpec: {affinity: {nodeAffinity: {REQUIRED: {nodeSelectorTerms: [
      {matchExpressions: [{key: c}]}]}}}}})");
  constrain(workload.placement, {"d"});
  EXPECT_EQ(at("affinity/nodeAffinity/REQUIRED/nodeSelectorTerms"), yaml(R"(
    - matchExpressions: [{key: a}, {key: c}, {key: d, operator: Exists}]
    - matchFields: [{key: b}]
      matchExpressions: [{key: c}, {key: d, operator: Exists}])"));
}

TEST_F(PodPlanning, PreferredNodeTermsAddUp) {
  use_profile("{affinity: {nodeAffinity: {PREFERRED: [{weight: 1}]}}}");
  use_profile("{affinity: {nodeAffinity: {PREFERRED: [{weight: 2}]}}}");
  EXPECT_EQ(at("affinity/nodeAffinity/PREFERRED"), yaml("[{weight: 1}, {weight: 2}]"));
}

TEST_F(PodPlanning, NodeSelectorsAddUpAndMayNotContradict) {
  use_profile("{nodeSelector: {a: '1'}, podSpec: {nodeSelector: {b: true}}}");
  EXPECT_EQ(at("nodeSelector"), yaml("{a: '1', b: 'true'}"));
  constrain(workload.placement, {"a=2"});
  EXPECT_THAT(error_of(plan()), HasSubstr("\"a=2\" and \"a=1 (Profile p1)\" contradict"));
}

TEST_F(PodPlanning, TolerationsAddUpWithoutRepeats) {
  use_profile("{tolerations: [{key: a}, {key: b}]}");
  use_profile("{podSpec: {tolerations: [{key: b}, {key: c}]}}");
  EXPECT_EQ(at("tolerations"), yaml("[{key: a}, {key: b}, {key: c}]"));
}

TEST_F(PodPlanning, LaterProfileWinsEachSingleValue) {
  use_profile(R"({runtimeClassName: a, dnsPolicy: None, priorityClassName: a, schedulerName: a,
      podSecurityContext: {runAsUser: 1, fsGroup: 1}, dnsConfig: {nameservers: [a], searches: [a]},
      strategy: {type: Recreate}})");
  use_profile("{schedulerName: b, podSecurityContext: {runAsUser: 2}, dnsConfig: {searches: [b]}}");
  workload.spread = Spread::none;
  PodPlan planned = must(plan());
  planned.spec.erase("containers");
  EXPECT_EQ(planned.spec,
            yaml_object(R"({runtimeClassName: a, dnsPolicy: None, priorityClassName: a,
      schedulerName: b, securityContext: {runAsUser: 2, fsGroup: 1},
      dnsConfig: {nameservers: [a], searches: [b]}})"));
  EXPECT_EQ(planned.rollout, PodPlan::Rollout::recreate);
}

TEST_F(PodPlanning, DefaultProfilesComeFirstAndThePoolsLast) {
  Input marked(R"({metadata: {name: z, annotations: {davit.dev/default: 'true'}},
                   spec: {tolerations: [{key: default}]}})");
  use_profile("{tolerations: [{key: named}]}");
  profiles["z"] = read_profile(marked.field());
  profiles["a"] = profile_of("a", "{tolerations: [{key: pool}]}");
  profiles["unused"] = profile_of("unused", "{tolerations: [{key: unused}]}");
  pool.placement.profiles = {"a"};
  EXPECT_EQ(at("tolerations"), yaml("[{key: default}, {key: named}, {key: pool}]"));
}

TEST_F(PodPlanning, WorkloadsOwnResourcesWinOverAProfiles) {
  use_profile("{resources: {limits: {cpu: 4, nvidia.com/gpu: 1}}}");
  EXPECT_EQ(at("containers/0/resources"), yaml("{limits: {cpu: '1', nvidia.com/gpu: '1'}}"));
}

TEST_F(PodPlanning, PodSpecPassesAnyFieldAndReachesTheUnnamedContainer) {
  use_profile("{podSpec: {fieldOfTheFuture: [1], containers: [{name: side}, {workingDir: /w}]}}");
  pool.image = "canary";
  EXPECT_EQ(at("fieldOfTheFuture"), yaml("[1]"));
  EXPECT_EQ(at("containers"), yaml(R"([
      {name: fn, image: canary, resources: {limits: {cpu: '1'}}, workingDir: /w}, {name: side}])"));
}

TEST_F(PodPlanning, ProfileCannotRemoveTheWorkloadsContainer) {
  use_profile("{podSpec: {containers: [{name: fn, $patch: delete}]}}");
  EXPECT_EQ(error_of(plan()), "the Profile \"p1\" removes the workload's own container");
}

TEST_F(PodPlanning, MissingProfileIsAnError) {
  workload.placement.profiles = {"gone"};
  EXPECT_EQ(error_of(plan()), "the Profile \"gone\" does not exist");
}

TEST_F(PodPlanning, ProfileThatWouldLoseARuleIsRefused) {
  for (const auto* spec :
       {"{affinity: {nodeAfinity: {}}}", "{affinity: {nodeAffinity: {required: {}}}}",
        "{affinity: {nodeAffinity: {REQUIRED: {nodeSelectorTerms: []}}}}",
        "{affinity: {nodeAffinity: {REQUIRED: {nodeSelectorTerms: [{matchLabels: {a: b}}]}}}}",
        "{affinity: {podAntiAffinity: {REQUIRED: [{}]}}}", "{affinity: [a]}",
        "{nodeSelector: [a=b]}", "{tolerations: {key: a}}",
        "{topologySpreadConstraints: [{maxSkew: 1}]}", "{podSpec: text}"}) {
    profiles.clear();
    workload.placement.profiles.clear();
    use_profile(spec);
    EXPECT_THAT(error_of(plan()), HasSubstr("the Profile \"p1\" is invalid: spec.")) << spec;
  }
}

TEST(Profile, SecondOneWithTheSameMistakeIsInvalidToo) {
  const Json object = yaml("{metadata: {name: p}, spec: {nodeSelector: [a]}}");
  Problems shared;
  const Profile first = read_profile(Field(object, shared));
  EXPECT_THAT(first.fault, HasSubstr("expected a mapping"));
  EXPECT_EQ(read_profile(Field(object, shared)).fault, first.fault);
}

TEST_F(PodPlanning, ByDefaultPodsPreferOtherNodesAndZones) {
  EXPECT_EQ(at("topologySpreadConstraints"), yaml(R"(
    - {maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway,
       labelSelector: {matchLabels: {app: fn}}, matchLabelKeys: [pod-template-hash],
       nodeTaintsPolicy: Honor})"));
  EXPECT_EQ(at("affinity/podAntiAffinity/PREFERRED"), yaml(R"(
    - weight: 50
      podAffinityTerm: {topologyKey: topology.kubernetes.io/zone,
                        labelSelector: {matchLabels: {app: fn}},
                        matchLabelKeys: [pod-template-hash]})"));
}

TEST_F(PodPlanning, RequiredSpreadBindsNodesButNeverZones) {
  workload.spread = Spread::require;
  EXPECT_EQ(at("topologySpreadConstraints/0/whenUnsatisfiable"), "DoNotSchedule");
  EXPECT_EQ(at("topologySpreadConstraints/0/matchLabelKeys"), yaml("[pod-template-hash]"));
  EXPECT_EQ(at("topologySpreadConstraints/1"), nullptr);
  EXPECT_EQ(at("affinity/podAntiAffinity/REQUIRED"), nullptr);
}

TEST_F(PodPlanning, WithNoSpreadAndNoRulesThePodIsUnchanged) {
  workload.spread = Spread::none;
  EXPECT_EQ(must(plan()).spec, workload.pod);
}

TEST_F(PodPlanning, TermWithNoSelectorMeansOwnPodsAndReplacesTheDefault) {
  use_profile("{topologySpreadConstraints: [{topologyKey: kubernetes.io/hostname, maxSkew: 2}]}");
  EXPECT_EQ(at("topologySpreadConstraints"), yaml(R"(
    - {maxSkew: 2, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule,
       labelSelector: {matchLabels: {app: fn}}, matchLabelKeys: [pod-template-hash],
       nodeTaintsPolicy: Honor})"));
  EXPECT_NE(at("affinity/podAntiAffinity/PREFERRED"), nullptr) << "zones keep their default";
}

TEST_F(PodPlanning, LaterSpreadTermReplacesOneThatCountsTheSamePods) {
  use_profile("{topologySpreadConstraints: [{topologyKey: rack, maxSkew: 2}]}");
  use_profile("{topologySpreadConstraints: [{topologyKey: rack, maxSkew: 3}]}");
  EXPECT_EQ(at("topologySpreadConstraints/0/maxSkew"), 3);
  EXPECT_EQ(at("topologySpreadConstraints/1/topologyKey"), "kubernetes.io/hostname");
}

TEST_F(PodPlanning, SpreadTermsThatCannotBothApplyAreRefused) {
  use_profile(R"({topologySpreadConstraints: [
      {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {team: x}}}]})");
  EXPECT_TRUE(plan());
  workload.spread = Spread::require;
  EXPECT_THAT(error_of(plan()), HasSubstr("count different pods"));
}

TEST_F(PodPlanning, TermAboutOtherPodsDoesNotDisplaceTheDefaultSpread) {
  use_profile(R"({topologySpreadConstraints: [{topologyKey: kubernetes.io/hostname,
      whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {team: x}}}]})");
  EXPECT_EQ(at("topologySpreadConstraints/0/labelSelector"), yaml("{matchLabels: {team: x}}"));
  EXPECT_EQ(at("affinity/podAntiAffinity/PREFERRED/0/podAffinityTerm/topologyKey"),
            "kubernetes.io/hostname");
}

TEST_F(PodPlanning, RequiredAntiAffinityToOwnPodsCannotDeadlockARollout) {
  use_profile("{affinity: {podAntiAffinity: {REQUIRED: [{topologyKey: kubernetes.io/hostname}]}}}");
  EXPECT_EQ(at("affinity/podAntiAffinity/REQUIRED"), yaml(R"(
    - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: fn}},
       matchLabelKeys: [pod-template-hash]})"));
  EXPECT_EQ(at("topologySpreadConstraints"), nullptr);
  EXPECT_EQ(must(plan()).rollout, PodPlan::Rollout::surge);
}

TEST_F(PodPlanning, WiderAntiAffinityThatCatchesOwnPodsMakesRoomFirst) {
  const auto repel = [&](std::string_view team) {
    use_profile(fmt::format(R"(
      affinity:
        podAntiAffinity:
          REQUIRED: [{{topologyKey: k, labelSelector: {{matchLabels: {{team: {}}}}}}}])",
                            team));
    return must(plan()).rollout;
  };
  EXPECT_EQ(repel("other"), PodPlan::Rollout::surge);
  EXPECT_EQ(repel("x"), PodPlan::Rollout::make_room);
}

}  // namespace
}  // namespace davit
