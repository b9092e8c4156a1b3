# After a part fails the others still run, and then the split fails.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: "a,bad,c"}
      - doTry:
          steps:
            - split:
                simple: ${body}
                steps:
                  - filter:
                      simple: ${body} == 'bad'
                      steps:
                        - throwException: {exceptionType: java.lang.IllegalStateException, message: rot}
                  - log: part ${body}
            - log: never
          doCatch:
            - exception: [java.lang.Exception]
              steps:
                - log: caught ${exception.message} with ${body}
      - log: done
