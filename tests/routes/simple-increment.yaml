# ++ and -- after a function.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setHeader: {name: n, constant: "41"}
      - setBody: {simple: "${header.n}++"}
      - to: log:up
      - setBody: {simple: "${header.n}--"}
      - to: log:down
      - log: ${header.n} + 1
      - log: done
