#include "workload/strategic_merge.hpp"

#include "support.hpp"

namespace davit {
namespace {

/// Also checks that applying the patch again changes nothing.
Json merged(std::string_view target, std::string_view patch) {
  JsonObject once = yaml_object(target);
  strategic_merge(once, yaml_object(patch));
  JsonObject twice = once;
  strategic_merge(twice, yaml_object(patch));
  EXPECT_EQ(to_string(twice), to_string(once));
  return once;
}

TEST(StrategicMerge, MappingsMergeAndNullDeletes) {
  EXPECT_EQ(merged("{a: {b: 1, c: 1}, d: 1}", "{a: {b: 2, e: {f: ~}}, d: ~}"),
            yaml("{a: {b: 2, c: 1, e: {}}}"));
}

TEST(StrategicMerge, ListWithNoMergeKeyIsReplaced) {
  EXPECT_EQ(merged("args: [a, b]", "args: [c]"), yaml("args: [c]"));
}

TEST(StrategicMerge, ListItemsMergeByTheirKeyAndNewOnesGoLast) {
  EXPECT_EQ(merged("containers: [{name: a, env: [{name: A, value: '1'}, {name: B}]}]",
                   "containers: [{name: b}, {name: a, env: [{name: A, value: '2'}]}]"),
            yaml("containers: [{name: a, env: [{name: A, value: '2'}, {name: B}]}, {name: b}]"));
}

TEST(StrategicMerge, PortsAndMountsHaveKeysOtherThanName) {
  EXPECT_EQ(
      merged("{ports: [{containerPort: 80}], volumeMounts: [{name: v, mountPath: /a}]}",
             "{ports: [{containerPort: 80, name: p}], volumeMounts: [{name: v, mountPath: /b}]}"),
      yaml(R"({ports: [{containerPort: 80, name: p}],
                     volumeMounts: [{name: v, mountPath: /a}, {name: v, mountPath: /b}]})"));
}

TEST(StrategicMerge, VolumeKeepsOneSource) {
  EXPECT_EQ(
      merged("volumes: [{name: v, emptyDir: {}}]", "volumes: [{name: v, hostPath: {path: /}}]"),
      yaml("volumes: [{name: v, hostPath: {path: /}}]"));
}

TEST(StrategicMerge, DirectivesAreObeyedAndNeverCopied) {
  EXPECT_EQ(merged("probe: {httpGet: {}}", "probe: {$patch: replace, exec: {}}"),
            yaml("probe: {exec: {}}"));
  EXPECT_EQ(merged("{probe: {a: 1}, b: 1}", "probe: {$patch: delete}"), yaml("b: 1"));
  EXPECT_EQ(merged("env: [{name: A}, {name: B}]", "env: [{name: A, $patch: delete}]"),
            yaml("env: [{name: B}]"));
  EXPECT_EQ(merged("env: [{name: A}]", "env: [{name: B}, {$patch: replace}]"),
            yaml("env: [{name: B}]"));
}

}  // namespace
}  // namespace davit
