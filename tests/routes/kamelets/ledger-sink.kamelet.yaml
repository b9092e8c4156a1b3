# Logs the body. An optional parameter reaches the endpoint only when given.
apiVersion: camel.apache.org/v1
kind: Kamelet
metadata:
  name: ledger-sink
  labels:
    camel.apache.org/kamelet.type: sink
spec:
  definition:
    properties:
      book: {type: string, default: ledger}
      typed: {type: boolean}
  template:
    from:
      uri: kamelet:source
      steps:
        - to:
            uri: log:{{book}}
            parameters: {showBody: true, showBodyType: "{{?typed}}"}
