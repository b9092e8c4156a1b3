# Adds a mark to the body.
apiVersion: camel.apache.org/v1
kind: Kamelet
metadata:
  name: stamp-action
  labels:
    camel.apache.org/kamelet.type: action
spec:
  definition:
    required: [mark]
    properties:
      mark: {type: string}
      joint: {type: string, default: "+"}
  template:
    from:
      uri: kamelet:source
      steps:
        - setBody: {simple: "${body}{{joint}}{{mark}}"}
