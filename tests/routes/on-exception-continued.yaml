# With continued, the route goes on at the next step.
- onException:
    exception: [java.lang.Exception]
    continued: {constant: "true"}
    steps:
      - setBody: {simple: "a patch for ${exception.message}"}
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - throwException: {exceptionType: java.lang.IllegalStateException, message: bump}
      - log: went on with ${body} [${exception.message}]
      - log: done
