# Gives one message, at once.
apiVersion: camel.apache.org/v1
kind: Kamelet
metadata:
  name: bell-source
  labels:
    camel.apache.org/kamelet.type: source
spec:
  definition:
    properties:
      sound: {type: string, default: ding}
  template:
    from:
      uri: timer:bell
      parameters: {delay: 0, repeatCount: 1}
      steps:
        - setBody: {constant: "{{sound}}"}
        - setHeader: {name: origin, constant: bell}
        - to: kamelet:sink
