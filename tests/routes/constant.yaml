# A constant is never interpolated, and keeps its spelling.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: "${body} stays"}
      - to: log:out
      - setBody: {constant: 1.10}
      - to: log:out
      - setBody: {constant: 007}
      - to: log:out
      - setBody: {constant: 'a\nb'}
      - to: log:out
      - log: done
