# Text in a predicate needs quotes.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - filter: {simple: "${body} == word", steps: [log: never]}
