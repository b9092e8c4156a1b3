apiVersion: v1
kind: List
items:
  - apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata:
      name: verticalpodautoscalers.autoscaling.k8s.io
      labels:
        davit.dev/crd: "1"
      annotations:
        # The API server asks this of every CRD in a k8s.io group.
        api-approved.kubernetes.io: unapproved, Davit's own definition of this API
    spec:
      group: autoscaling.k8s.io
      scope: Namespaced
      names:
        kind: VerticalPodAutoscaler
        plural: verticalpodautoscalers
        singular: verticalpodautoscaler
        shortNames: [vpa]
      versions:
        - name: v1
          served: true
          storage: true
          subresources:
            status: {}
          additionalPrinterColumns:
            - {name: Mode, type: string, jsonPath: .spec.updatePolicy.updateMode}
            - {name: CPU, type: string, jsonPath: ".status.recommendation.containerRecommendations[0].target.cpu"}
            - {name: Mem, type: string, jsonPath: ".status.recommendation.containerRecommendations[0].target.memory"}
            - {name: Provided, type: string, jsonPath: '.status.conditions[?(@.type=="RecommendationProvided")].status'}
            - {name: Applied, type: string, jsonPath: '.status.conditions[?(@.type=="AdviceApplied")].status'}
            - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
          schema:
            openAPIV3Schema:
              description: Asks for advice on the CPU and memory requests of some pods, and may have it applied.
              type: object
              required: [spec]
              properties:
                spec:
                  type: object
                  required: [targetRef]
                  properties:
                    targetRef:
                      description: >-
                        What owns the pods, of any kind and at any level. With the annotation
                        davit.dev/selector, it is only a name.
                      type: object
                      required: [kind, name]
                      properties:
                        apiVersion: {type: string}
                        kind: {type: string}
                        name: {type: string}
                    recommenders:
                      description: Who gives the advice. Under this CRD, Davit does unless another is named.
                      type: array
                      items:
                        type: object
                        required: [name]
                        properties:
                          name: {type: string}
                    updatePolicy:
                      type: object
                      properties:
                        updateMode:
                          description: >-
                            Davit resizes running pods in InPlace and InPlaceOrRecreate, and never
                            evicts. In the other modes it only advises.
                          type: string
                          enum: ["Off", Initial, Recreate, InPlaceOrRecreate, InPlace, Auto]
                        evictionRequirements:
                          description: A pod is resized only if all of these hold.
                          type: array
                          items:
                            type: object
                            required: [resources, changeRequirement]
                            properties:
                              resources: &names {type: array, items: {type: string}}
                              changeRequirement:
                                type: string
                                enum: [TargetHigherThanRequests, TargetLowerThanRequests]
                        minReplicas: &for_evictions
                          description: For the stock updater's evictions.
                          type: integer
                        evictAfterOOMSeconds: *for_evictions
                    resourcePolicy:
                      type: object
                      properties:
                        containerPolicies:
                          type: array
                          items:
                            type: object
                            properties:
                              containerName:
                                description: A container, or * for those that have no entry of their own.
                                type: string
                              mode:
                                description: Off leaves the container out.
                                type: string
                                enum: [Auto, "Off"]
                              minAllowed: &amounts
                                type: object
                                additionalProperties: &quantity {x-kubernetes-int-or-string: true}
                              maxAllowed: *amounts
                              controlledResources: *names
                              controlledValues:
                                description: By default a limit keeps its ratio to the request.
                                type: string
                                enum: [RequestsAndLimits, RequestsOnly]
                              oomBumpUpRatio: *quantity
                              oomMinBumpUp: *quantity
                              memoryAggregationIntervalSeconds: &unused_number
                                description: Has no effect with Davit.
                                type: integer
                              memoryAggregationIntervalCount: *unused_number
                              startupBoost: &unused_object
                                description: Has no effect with Davit.
                                type: object
                                x-kubernetes-preserve-unknown-fields: true
                    startupBoost: *unused_object
                status:
                  type: object
                  properties:
                    observedGeneration: {type: integer}
                    recommendation:
                      type: object
                      properties:
                        containerRecommendations:
                          type: array
                          items:
                            type: object
                            required: [target]
                            properties:
                              containerName: {type: string}
                              target: *amounts
                              lowerBound: *amounts
                              upperBound: *amounts
                              uncappedTarget: *amounts
                    conditions:
                      type: array
                      items:
                        type: object
                        required: [type, status]
                        properties:
                          type: {type: string}
                          status: {type: string}
                          reason: {type: string}
                          message: {type: string}
                          lastTransitionTime: {type: string, format: date-time}
                          observedGeneration: {type: integer}
