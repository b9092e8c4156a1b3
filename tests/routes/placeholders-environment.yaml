# Variables of the process, by function or in place of a property.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - log: "{{env:GREETING}} {{env:GREETING:unused}} {{env:DAVIT_NOT_SET:fallback}}"
      - log: "{{greeting}}"
      - log: done
