# convertBodyTo between text and bytes.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: héllo}
      - convertBodyTo: {type: "byte[]"}
      - to: log:bytes
      - log: as text ${body}
      - convertBodyTo: {type: java.lang.String}
      - to: log:text
      - convertBodyTo: {type: String}
      - to: log:short-name
      - log: done
