# A failed exchange is not retried, and the timer goes on.
- from:
    uri: timer:bell?delay=0&period=5&repeatCount=2&includeMetadata=true
    steps:
      - log: ring ${exchangeProperty.CamelTimerCounter}
      - filter:
          simple: ${exchangeProperty.CamelTimerCounter} == 1
          steps:
            - throwException: {exceptionType: java.lang.IllegalStateException, message: cracked}
      - log: done
