# A call that fails at first is repeated until it succeeds.
- errorHandler:
    defaultErrorHandler:
      redeliveryPolicy: {maximumRedeliveries: 5, redeliveryDelay: 1}
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - to: direct:flaky
      - to: log:out?showHeaders=true
      - log: done
- route:
    errorHandler:
      noErrorHandler: {}
    from:
      uri: direct:flaky
      steps:
        - log: try [${header.CamelRedeliveryCounter}] [${header.scratch}]
        - setHeader: {name: scratch, constant: left over}
        - filter:
            simple: ${header.CamelRedeliveryCounter} != 2
            steps:
              - throwException: {exceptionType: java.io.IOException, message: not yet}
