# useOriginalMessage sends what came in, after the redeliveries.
- errorHandler:
    deadLetterChannel:
      deadLetterUri: direct:dead
      useOriginalMessage: true
      redeliveryPolicy: {maximumRedeliveries: 2, redeliveryDelay: 1}
- from:
    uri: direct:dead
    steps:
      - log: "[${body}] [${header.added}] ${exception.message}"
      - log: done
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: changed}
      - setHeader: {name: added, constant: later}
      - throwException:
          exceptionType: java.lang.IllegalStateException
          message: try ${header.CamelRedeliveryCounter}
