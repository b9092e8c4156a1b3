# Always fails.
apiVersion: camel.apache.org/v1
kind: Kamelet
metadata:
  name: reef-action
  labels:
    camel.apache.org/kamelet.type: action
spec:
  definition:
    properties: {}
  template:
    from:
      uri: kamelet:source
      steps:
        - log: {message: "nearing the reef [${header.CamelRedeliveryCounter}]", logName: reef}
        - throwException: {exceptionType: java.lang.IllegalStateException, message: reef}
