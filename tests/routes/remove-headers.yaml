# removeHeader, and removeHeaders with an exact name, a wildcard, a regex and an exception.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setHeader: {name: one, constant: x}
      - setHeader: {name: two, constant: x}
      - setHeader: {name: app-a, constant: x}
      - setHeader: {name: App-b, constant: x}
      - setHeader: {name: app-keep, constant: x}
      - setHeader: {name: n42, constant: x}
      - removeHeader: {name: ONE}
      - removeHeaders: {pattern: two}
      - to: log:exact?showHeaders=true
      - removeHeaders: {pattern: "app-*", excludePattern: app-keep}
      - to: log:wildcard?showHeaders=true
      - removeHeaders: {pattern: "n[0-9]+"}
      - to: log:regex?showHeaders=true
      - removeHeaders: {pattern: "*"}
      - to: log:all?showHeaders=true
      - log: done
