# The catalog's log-sink.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setHeader: {name: h, constant: v}
      - setBody: {constant: entry}
      - to: kamelet:log-sink
      - to: kamelet:log-sink?loggerName=mine&level=WARN&showHeaders=true&showExchangePattern=false
      - log: done
