# rest: as a route's own endpoint.
- from:
    uri: rest:get:/hello/{who}
    steps:
      - setBody: {simple: "Hello ${header.who}"}
