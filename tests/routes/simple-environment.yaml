# Variables of the process, and properties, read for each message.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - log: ${env.GREETING} ${sysenv.GREETING} ${env:GREETING} [${env.DAVIT_NOT_SET}]
      - log: ${properties:harbour} ${properties:absent:fallback} ${properties:harbour:unused}
      - log: done
