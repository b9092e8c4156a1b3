# Without handled, the steps run once and the exchange still fails.
- onException:
    exception: [java.lang.Exception]
    steps:
      - log: noted ${exception.message}
      - setBody: {constant: unseen}
- from:
    uri: platform-http:/fail
    steps:
      - to: direct:deep
      - log: never
- from:
    uri: direct:deep
    steps:
      - throwException: {exceptionType: java.lang.IllegalStateException, message: aground}
