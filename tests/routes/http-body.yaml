# The body can be read twice, and is the reply unless it is changed.
- from:
    uri: platform-http:/echo
    steps:
      - log: ${body}
      - log: again ${body}
