# transform replaces the body and keeps the headers.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setHeader: {name: kept, constant: "yes"}
      - setBody: {constant: rope}
      - transform: {simple: "coiled ${body}"}
      - to: log:out?showHeaders=true
      - log: done
