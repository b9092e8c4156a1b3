# The first doCatch whose class and onWhen fit wins, though a later one is closer.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - doTry:
          steps:
            - throwException: {exceptionType: java.lang.NumberFormatException, message: fog}
          doCatch:
            - exception: [java.io.IOException, java.lang.IllegalStateException]
              steps:
                - log: unrelated
            - exception: [java.lang.Exception]
              onWhen: {simple: "${exception.message} == 'ice'"}
              steps:
                - log: another message
            - exception: [java.lang.IllegalArgumentException]
              onWhen: {simple: "${exception.message} == 'fog'"}
              steps:
                - log: parent class
            - exception: [java.lang.NumberFormatException]
              steps:
                - log: exact class
      - log: done
