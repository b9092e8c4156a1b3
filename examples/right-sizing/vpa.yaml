# Advice for Kafka's brokers, whose owner has no /scale.
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata:
  name: brokers
spec:
  targetRef: {apiVersion: core.strimzi.io/v1beta2, kind: StrimziPodSet, name: events-kafka}
  recommenders: [{name: davit}]
  updatePolicy: {updateMode: "Off"}
---
# A database's replicas, found by their labels, with their CPU requests kept right as they run.
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata:
  name: replicas
  annotations:
    davit.dev/selector: cnpg.io/cluster=orders,cnpg.io/instanceRole=replica
spec:
  targetRef: {kind: Cluster, name: orders}
  recommenders: [{name: davit}]
  updatePolicy: {updateMode: InPlace}
  resourcePolicy:
    containerPolicies:
      - containerName: "*"
        controlledResources: [cpu]
        controlledValues: RequestsOnly
        minAllowed: {cpu: 100m}
        maxAllowed: {cpu: 4}
