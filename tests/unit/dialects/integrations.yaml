# One for each way to run. pod_templates.yaml has their pods.
apiVersion: camel.apache.org/v1
kind: Integration
metadata: {name: native, annotations: {team: a}}
spec:
  configuration: [{type: env, value: A=1}, {type: property, value: word = hello}]
  flows:
    - from:
        uri: platform-http:/hello
        steps: [setBody: {simple: "{{word}}: ${body}\n"}, delay: {constant: 5}, to: "function:echo"]
  traits:
    mount: {configs: ["secret:login/token"], resources: ["configmap:data@/data"]}
---
apiVersion: camel.apache.org/v1
kind: Integration
metadata: {name: jvm}
spec:
  sources: [{name: r.groovy, content: "from('timer:t').log('hi')"}]
  traits:
    health: {livenessProbeEnabled: true}
    jvm: {options: [-Da=b]}
---
apiVersion: camel.apache.org/v1
kind: Integration
metadata: {name: image}
spec:
  serviceAccountName: own
  traits:
    container: {image: "own:1"}
    camel: {properties: [a=b]}
    service: {enabled: true}
