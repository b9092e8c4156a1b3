# A call to a direct: that nothing serves fails.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - doTry:
          steps:
            - to: direct:nobody?block=false
          doCatch:
            - exception: [org.apache.camel.CamelExchangeException]
              steps:
                - log: nobody is there
      - log: done
