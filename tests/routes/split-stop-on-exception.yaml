# With stopOnException, no part runs after one that failed.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: "a,bad,c"}
      - doTry:
          steps:
            - split:
                simple: ${body}
                stopOnException: true
                steps:
                  - filter:
                      simple: ${body} == 'bad'
                      steps:
                        - throwException: {exceptionType: java.lang.IllegalStateException, message: rot}
                  - log: part ${body}
          doCatch:
            - exception: [java.lang.IllegalStateException]
              steps:
                - log: caught with ${body}
      - log: done
