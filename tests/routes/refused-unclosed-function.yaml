# A function lacks its closing brace.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {simple: "${body"}
