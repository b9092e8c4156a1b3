# The closest class wins wherever it is written, and onWhen must hold.
- onException:
    exception: [java.lang.Exception]
    continued: {constant: "true"}
    steps:
      - log: general ${exception.message}
- onException:
    exception: [java.lang.IllegalArgumentException]
    continued: {constant: "true"}
    steps:
      - log: closer ${exception.message}
- onException:
    exception: [java.lang.IllegalStateException]
    onWhen: {simple: "${exception.message} == 'special'"}
    continued: {constant: "true"}
    steps:
      - log: conditional ${exception.message}
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - multicast:
          steps:
            - throwException: {exceptionType: java.lang.NumberFormatException, message: digits}
            - throwException: {exceptionType: java.lang.IllegalStateException, message: special}
            - throwException: {exceptionType: java.lang.IllegalStateException, message: ordinary}
      - log: went on
      - log: done
