# The types that log: names for requests.
- from:
    uri: platform-http:/in
    steps:
      - to: log:out
      - setBody: {constant: seen}
