# Routes without an id are numbered in order, skipping those that have one.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - log: ${routeId}
      - to: direct:a
      - to: direct:b
      - to: direct:c
      - log: done
- route:
    id: named
    description: has an id
    from:
      uri: direct:a
      steps:
        - log: ${routeId}
- route:
    from:
      uri: direct:b
      steps:
        - log: ${routeId}
- from:
    uri: direct:c
    steps:
      - log: ${routeId}
