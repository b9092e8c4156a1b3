# Inside doTry, onException does not apply, except in a route that is called.
- onException:
    exception: [java.lang.Exception]
    steps:
      - log: onException saw ${exception.message}
- from:
    uri: direct:called
    steps:
      - throwException: {exceptionType: java.lang.IllegalStateException, message: called}
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - doTry:
          steps:
            - throwException: {exceptionType: java.lang.IllegalStateException, message: inline}
          doCatch:
            - exception: [java.lang.Exception]
              steps:
                - log: doCatch took ${exception.message}
      - doTry:
          steps:
            - to: direct:called
          doCatch:
            - exception: [java.lang.Exception]
              steps:
                - log: doCatch took ${exception.message}
      - log: done
