# A header of the whole name comes before a method, and the caught exception has its message.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setHeader: {name: file.size, constant: "12"}
      - setHeader: {name: word, constant: hello}
      - log: ${header.file.size} ${header.word.length}
      - doTry:
          steps:
            - throwException: {exceptionType: java.io.IOException, message: no luck}
          doCatch:
            - exception: [java.io.IOException]
              steps:
                - log: caught ${exchangeProperty.CamelExceptionCaught.message}
      - log: done
