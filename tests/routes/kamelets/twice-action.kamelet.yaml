# Uses another Kamelet.
apiVersion: camel.apache.org/v1
kind: Kamelet
metadata:
  name: twice-action
  labels:
    camel.apache.org/kamelet.type: action
spec:
  definition:
    required: [word]
    properties:
      word: {type: string}
  template:
    from:
      uri: kamelet:source
      steps:
        - to: kamelet:stamp-action?mark={{word}}
        - to: kamelet:stamp-action?mark={{word}}&joint=-
