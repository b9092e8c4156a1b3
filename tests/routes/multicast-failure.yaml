# A failed branch fails the multicast, after the others unless stopOnException.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - doTry:
          steps:
            - multicast:
                steps:
                  - throwException: {exceptionType: java.lang.IllegalStateException, message: snapped}
                  - log: the next branch runs
            - log: never
          doCatch:
            - exception: [java.lang.Exception]
              steps:
                - log: caught ${exception.message}
      - doTry:
          steps:
            - multicast:
                stopOnException: true
                steps:
                  - throwException: {exceptionType: java.lang.IllegalStateException, message: snapped}
                  - log: never
          doCatch:
            - exception: [java.lang.IllegalStateException]
              steps:
                - log: caught at once
      - log: done
