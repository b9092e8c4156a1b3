# Predicates have no grouping.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - filter: {simple: "(${body} == 1 || ${body} == 2) && ${body} != 3", steps: [log: never]}
