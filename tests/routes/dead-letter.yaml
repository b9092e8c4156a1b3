# A dead letter is the message as it failed. It is not retried, and counts as handled.
- errorHandler:
    deadLetterChannel: {deadLetterUri: "direct:dead"}
- from:
    uri: platform-http:/fail
    steps:
      - setBody: {constant: changed}
      - throwException: {exceptionType: java.lang.IllegalStateException, message: holed}
      - log: never
- from:
    uri: direct:dead
    steps:
      - log: ${body} ${exception.message} [${header.CamelRedeliveryCounter}]
      - setBody: {constant: buried}
