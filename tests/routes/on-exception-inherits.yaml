# A clause's policy is laid over the handler's. Steps with no policy end the retries.
- errorHandler:
    defaultErrorHandler:
      redeliveryPolicy: {maximumRedeliveries: 3, redeliveryDelay: 1}
- onException:
    exception: [java.io.IOException]
    redeliveryPolicy: {redeliveryDelay: 2}
    continued: {constant: "true"}
    steps:
      - log: with a policy, ${exception.message}
- onException:
    exception: [java.lang.IllegalStateException]
    continued: {constant: "true"}
    steps:
      - log: with steps, ${exception.message}
- onException:
    exception: [java.lang.IllegalArgumentException]
    continued: {constant: "true"}
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - throwException:
          exceptionType: java.io.IOException
          message: try [${header.CamelRedeliveryCounter}]
      - throwException:
          exceptionType: java.lang.IllegalStateException
          message: try [${header.CamelRedeliveryCounter}]
      - throwException:
          exceptionType: java.lang.IllegalArgumentException
          message: try [${header.CamelRedeliveryCounter}]
      - log: with neither, ${exception.message}
      - log: done
