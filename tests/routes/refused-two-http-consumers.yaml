# A path and method has one consumer.
- from:
    uri: platform-http:/same
    steps:
      - log: one
- from:
    uri: platform-http:/same
    steps:
      - log: two
