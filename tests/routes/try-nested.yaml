# What no doCatch takes, or one throws, passes doFinally on its way out.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - doTry:
          steps:
            - doTry:
                steps:
                  - to: direct:fails
                doCatch:
                  - exception: [java.lang.IllegalStateException]
                    steps:
                      - throwException: {exceptionType: java.io.IOException, message: second}
                doFinally:
                  steps:
                    - log: inner finally
            - log: never
          doCatch:
            - exception: [java.lang.RuntimeException]
              steps:
                - log: unrelated
            - exception: [java.lang.Throwable]
              steps:
                - log: outer caught ${exception.message}
      - log: done
- from:
    uri: direct:fails
    steps:
      - throwException: {exceptionType: java.lang.IllegalStateException, message: first}
