# timer-source requires a message.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - log: never
- from:
    uri: kamelet:timer-source
    steps:
      - log: never
