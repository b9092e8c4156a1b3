# The three ways to write an expression.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody:
          simple: short
      - log: ${body}
      - setBody:
          simple:
            expression: long after ${body}
      - log: ${body}
      - setBody:
          expression:
            simple: nested after ${body}
      - log: ${body}
      - setBody:
          expression:
            constant:
              expression: nested and long
      - log: ${body}
      - log: done
