# The method is the option, else the header, else follows from the query and the body.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - to: http://127.0.0.1:{{port}}/method
      - to: http://127.0.0.1:{{port}}/method
      - to: http://127.0.0.1:{{port}}/method?a=1
      - setHeader: {name: CamelHttpMethod, constant: PUT}
      - to: http://127.0.0.1:{{port}}/method
      - to: http://127.0.0.1:{{port}}/method?httpMethod=PATCH
      - log: done
- from:
    uri: platform-http:/method
    steps:
      - log: ${header.CamelHttpMethod} ${header.CamelHttpUri} [${body}]
      - removeHeaders: {pattern: "*"}
      - setBody: {constant: reply}
