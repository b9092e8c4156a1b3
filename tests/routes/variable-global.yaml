# A global variable outlives the copy of the exchange that set it.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - split:
          constant: a,b
          steps:
            - setVariable: {name: "global:seen", simple: "${variable.global:seen}${body}"}
      - log: ${variable.global:seen}
      - log: done
