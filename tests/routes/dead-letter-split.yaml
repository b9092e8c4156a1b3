# Each failed part is a dead letter of its own, and the split goes on.
- errorHandler:
    deadLetterChannel: {deadLetterUri: "log:dead?showCaughtException=true"}
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - split:
          constant: a,bad,c
          steps:
            - filter:
                simple: ${body} == 'bad'
                steps:
                  - throwException: {exceptionType: java.lang.IllegalStateException, message: rot}
            - log: part ${body}
      - log: done
