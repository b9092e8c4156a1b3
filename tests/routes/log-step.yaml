# The log step's two forms, its levels, and its logger, which is the route's id unless named.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - log: plain text
      - log: {message: warned, loggingLevel: WARN}
      - log: {message: failed, loggingLevel: ERROR, logName: audit}
      - log: {message: below the threshold, loggingLevel: DEBUG}
      - log: {message: switched off, loggingLevel: "OFF"}
      - log: "the body is [${body}]"
      - log: done
