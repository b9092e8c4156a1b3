# There is no such step.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBuddy: {constant: x}
