# What log: prints by default, and that it leaves the message alone.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - to: log:empty
      - setBody: {constant: hello}
      - to: log:text
      - to: log:loud?level=WARN
      - to: log:quiet?level=DEBUG
      - to: {uri: log, parameters: {loggerName: by.parameter}}
      - log: ${body}
      - log: done
