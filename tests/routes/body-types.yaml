# The Java types that log: names for bodies.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: 5}
      - to: log:constant-number
      - setBody: {constant: true}
      - to: log:constant-boolean
      - setBody: {simple: "5"}
      - to: log:simple-number
      - setBody: {simple: "${random(7,8)}"}
      - to: log:random
      - setBody: {constant: ""}
      - to: log:empty
      - setBody: {simple: "${null}"}
      - to: log:null
      - log: done
