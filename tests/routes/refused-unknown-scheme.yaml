# There is no such component.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - to: semaphore:flags
