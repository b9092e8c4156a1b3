# Options go in the URI or in parameters, not in both.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - to: {uri: "log:merged?showHeaders=true", parameters: {showBody: false}}
