# A full queue is an error.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - to: seda:small?size=1
      - doTry:
          steps:
            - to: seda:small?size=1
          doCatch:
            - exception: [java.lang.IllegalStateException]
              steps:
                - log: ${exception.message}
      - log: done
