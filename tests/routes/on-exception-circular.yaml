# A handler whose own target fails is not run for ever.
- onException:
    exception: [java.io.IOException]
    steps:
      - to: direct:report
- from:
    uri: direct:report
    steps:
      - log: reporting ${exception.message}
      - throwException: {exceptionType: java.io.IOException, message: again}
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - wireTap: {uri: direct:finish}
      - throwException: {exceptionType: java.io.IOException, message: first}
- from:
    uri: direct:finish
    steps:
      - delay: {constant: 500}
      - log: done
