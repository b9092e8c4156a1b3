#include "dialects/openfaas/import.hpp"

#include "support.hpp"
#include "workload/pod_plan.hpp"
#include "workload/strategic_merge.hpp"

namespace davit::openfaas {
namespace {

constexpr std::string_view as_openfaas_makes_it = R"(
metadata:
  namespace: ns
  labels: {faas_function: fn}
  annotations: {deployment.kubernetes.io/revision: '4', prometheus.io.scrape: 'false', topic: t}
spec:
  template:
    metadata:
      labels: {faas_function: fn, uid: '123', com.openfaas.scale.min: '2'}
    spec:
      nodeSelector: {zone: a}
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      imagePullSecrets: [{name: registry}]
      volumes:
        - {name: temp, emptyDir: {}}
        - {name: fn-projected-secrets, projected: {sources: [{secret: {name: key}}]}}
      containers:
        - name: fn
          image: i:1
          imagePullPolicy: Always
          terminationMessagePath: /dev/termination-log
          env: [{name: fprocess, value: cat}, {name: V, value: '1'}]
          resources: {limits: {memory: 128Mi}}
          securityContext: {readOnlyRootFilesystem: true}
          livenessProbe: {httpGet: {path: /_/health}}
          volumeMounts:
            - {name: temp, mountPath: /tmp}
            - {name: fn-projected-secrets, mountPath: /var/openfaas/secrets})";

Imported imported(std::string_view template_patch = "{}") {
  Json deployment = yaml(as_openfaas_makes_it);
  strategic_merge(deployment.at("spec").at("template").as_object(), yaml_object(template_patch));
  return import_deployment(deployment, "openfaas");
}

/// The pod that Davit runs in place of the imported one.
Json pod_of(const Imported& result, Profiles profiles = {}) {
  Input object(to_yaml(must(result.profile)));
  const Profile profile = read_profile(object.field());
  profiles[profile.name] = profile;
  const Workload workload = must(define(result.function)).workload;
  return must(plan_pods(workload, workload.pools.front(), profiles)).spec;
}

TEST(Import, OrdinaryDeploymentBecomesAFunctionThatAdoptsIt) {
  const Imported result = imported();
  EXPECT_EQ(to_json(result.function, Form::rest), yaml_object(R"({service: fn, namespace: ns,
      image: 'i:1', envProcess: cat, envVars: {V: '1'}, labels: {com.openfaas.scale.min: '2'},
      annotations: {topic: t, davit.dev/adopt: 'true'}, constraints: [zone=a],
      secrets: [key, registry], limits: {memory: 128Mi}, readOnlyRootFilesystem: true})"));
  EXPECT_FALSE(result.profile);
  EXPECT_EQ(result.as_found.annotations, (StringMap{{"topic", "t"}}));
}

TEST(Import, WhatAFunctionCannotSayIsKeptInAProfile) {
  const Json pod = pod_of(imported(R"(spec:
      tolerations: [{key: spot}]
      serviceAccountName: robot
      automountServiceAccountToken: false
      containers:
        - name: fn
          env: [{name: IP, valueFrom: {fieldRef: {fieldPath: status.podIP}}}]
          livenessProbe: {$patch: replace, exec: {command: [cat, /tmp/.lock]}}
        - {name: sidecar, image: s})"));
  EXPECT_EQ(pod.at("tolerations"), yaml("[{key: spot}]"));
  EXPECT_EQ(pod.at("serviceAccountName"), "robot");
  EXPECT_EQ(pod.at("automountServiceAccountToken"), false);
  const View containers = View(pod)["containers"];
  EXPECT_TRUE(containers[0]["env"].find("name", "IP")["valueFrom"].exists());
  EXPECT_EQ(containers[0]["livenessProbe"].json(),
            yaml("{exec: {command: [cat, /tmp/.lock]}, periodSeconds: 2}"));
  EXPECT_EQ(containers[1]["name"].text(), "sidecar");
}

TEST(Import, PatchedPlacementSurvivesBesideTheFunctionsOwnProfile) {
  Input own("{metadata: {name: own}, spec: {tolerations: [{key: a}], runtimeClassName: edited}}");
  const Json pod = pod_of(imported(R"(
      metadata: {annotations: {com.openfaas.profile: own}}
      spec:
        tolerations: [{key: a}]
        runtimeClassName: old
        topologySpreadConstraints: [{topologyKey: rack}])"),
                          {{"own", read_profile(own.field())}});
  EXPECT_EQ(pod.at_pointer("/topologySpreadConstraints/0/topologyKey"), "rack");
  EXPECT_EQ(pod.at("tolerations"), yaml("[{key: a}]"));
  EXPECT_EQ(pod.at("runtimeClassName"), "edited");
}

}  // namespace
}  // namespace davit::openfaas
