# An expression's text is trimmed, unless trim is off.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: "  padded  "}
      - log: "[${body}]"
      - setBody: {simple: "  ${body} again  "}
      - log: "[${body}]"
      - setBody: {constant: {expression: "  padded  ", trim: false}}
      - log: "[${body}]"
      - setBody: {simple: "${body}"}
      - log: "[${body}]"
      - log: done
