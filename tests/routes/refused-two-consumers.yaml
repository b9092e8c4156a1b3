# A direct: has one consumer.
- from:
    uri: direct:same
    steps:
      - log: one
- from:
    uri: direct:same
    steps:
      - log: two
