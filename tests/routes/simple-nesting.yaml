# A function's argument may be another function.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setHeader: {name: which, constant: port}
      - setHeader: {name: port, constant: left}
      - log: ${header.${header.which}}
      - setBody: {constant: left side}
      - filter: {simple: "${body} == '${header.port} side'", steps: [log: functions work inside quotes]}
      - log: done
