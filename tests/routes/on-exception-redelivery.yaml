# Only the failed step is tried again, with headers that count the tries.
- onException:
    exception: [java.lang.Exception]
    redeliveryPolicy: {maximumRedeliveries: 2, redeliveryDelay: 1}
    handled: {constant: "true"}
    steps:
      - log: gave up at ${exception.message}
      - to: log:out?showHeaders=true
      - log: done
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - log: runs once
      - throwException:
          exceptionType: java.lang.IllegalStateException
          message: try [${header.CamelRedeliveryCounter}] of [${header.CamelRedeliveryMaxCounter}]
