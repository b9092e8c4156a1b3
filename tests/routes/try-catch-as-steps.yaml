# doCatch and doFinally may be written among the steps.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - doTry:
          steps:
            - throwException: {exceptionType: java.lang.RuntimeException, message: leak}
            - doCatch:
                exception: [java.lang.Exception]
                steps:
                  - log: caught ${exception.message}
            - doFinally:
                steps:
                  - log: finally
      - log: done
