# delay takes a constant or a computed time, and changes nothing.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: "5"}
      - delay: {constant: 10}
      - delay: {simple: "${body}"}
      - delay: {expression: {constant: 1}, asyncDelayed: false}
      - to: log:out
      - log: done
