# convertBodyTo with numbers and booleans.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: "42"}
      - convertBodyTo: {type: java.lang.Integer}
      - to: log:integer
      - convertBodyTo: {type: java.lang.Long}
      - to: log:long
      - convertBodyTo: {type: java.lang.Double}
      - to: log:double
      - setBody: {constant: "TRUE"}
      - convertBodyTo: {type: java.lang.Boolean}
      - to: log:boolean
      - log: done
