# doCatch takes over, doFinally always runs, and the route goes on.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - doTry:
          steps:
            - setBody: {constant: partway}
            - throwException: {exceptionType: java.lang.IllegalArgumentException, message: "at ${body}"}
            - log: never
          doCatch:
            - exception: [java.lang.IllegalArgumentException]
              steps:
                - log: caught ${exception.message}
                - log: ${exception}
                - log: ${exchangeProperty.CamelExceptionCaught}
                - to: log:caught?showCaughtException=true
          doFinally:
            steps:
              - log: finally [${exception.message}]
      - log: after [${exception.message}] ${body}
      - doTry:
          steps:
            - log: no trouble
          doFinally:
            steps:
              - log: finally again
      - log: done
