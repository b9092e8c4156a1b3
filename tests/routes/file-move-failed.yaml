# moveFailed takes the files whose exchange fails.
- from:
    uri: file:{{folder}}/in?initialDelay=0&moveFailed=.failed
    steps:
      - log: done
      - throwException: {exceptionType: java.lang.IllegalStateException, message: rot}
