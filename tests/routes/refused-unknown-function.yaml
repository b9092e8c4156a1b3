# Simple has no such function.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {simple: "${bodyguard}"}
