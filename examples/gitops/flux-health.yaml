# Health checks for Flux 2.5 or later. Add this to the spec of a Kustomization that has `wait: true`.
healthCheckExprs:
  - &component
    apiVersion: compute.functionmesh.io/v1alpha1
    kind: Function
    inProgress: "!has(status.observedGeneration) || status.observedGeneration != metadata.generation"
    failed: has(status.conditions.Spec)
    current: status.conditions.all(key, status.conditions[key].status == 'True')
  - {<<: *component, kind: Sink}
  - {<<: *component, kind: Source}
  - <<: *component
    kind: FunctionMesh
    failed: status.condition.action == 'Update'
    current: status.condition.status == 'True'
