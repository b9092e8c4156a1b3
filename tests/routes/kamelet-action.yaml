# A Kamelet's parameters and defaults, called as an endpoint and as a step.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: letter}
      - to: kamelet:stamp-action?mark=paid
      - to: {uri: "kamelet:stamp-action", parameters: {mark: sent, joint: /}}
      - kamelet: {name: "stamp-action?mark=read"}
      - kamelet: {name: stamp-action, parameters: {mark: filed}}
      - log: ${body}
      - log: done
