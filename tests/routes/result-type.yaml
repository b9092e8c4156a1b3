# resultType converts an expression's value.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: {expression: "5", resultType: java.lang.Integer}}
      - to: log:integer
      - setBody: {simple: {expression: "${body}", resultType: java.lang.Long}}
      - to: log:long
      - setBody: {simple: {expression: "${body} > 3", resultType: java.lang.Boolean}}
      - to: log:predicate
      - setBody: {simple: {expression: "${body}", resultType: java.lang.String}}
      - to: log:text
      - log: done
