# A required placeholder has no value.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - log: "{{absent}}"
