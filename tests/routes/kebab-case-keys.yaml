# A step's own keys may be in kebab-case.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - log: {message: warned, logging-level: WARN, log-name: old}
      - log: done
