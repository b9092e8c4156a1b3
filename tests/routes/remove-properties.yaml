# removeProperty, removeProperties and removeVariable.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setProperty: {name: a1, constant: x}
      - setProperty: {name: a2, constant: x}
      - setProperty: {name: b1, constant: x}
      - setProperty: {name: c1, constant: x}
      - setVariable: {name: v, constant: x}
      - removeProperty: {name: b1}
      - removeProperties: {pattern: "a*"}
      - removeVariable: {name: v}
      - to: log:out?showProperties=true&showVariables=true
      - log: done
