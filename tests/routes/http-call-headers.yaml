# Headers go out and come back, except Camel's own.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setHeader: {name: X-Out, constant: sent}
      - setHeader: {name: CamelPrivate, constant: kept}
      - setHeader: {name: Content-Type, constant: text/csv}
      - setBody: {constant: "a,b"}
      - to: http://127.0.0.1:{{port}}/peer
      - log: ${body} ${header.X-Back} ${header.X-Out} ${header.CamelPrivate} ${header.Content-Type}
      - log: ${header.CamelHttpResponseCode} ${header.CamelHttpResponseText}
      - log: done
- from:
    uri: platform-http:/peer
    steps:
      - log: ${body} ${header.X-Out} ${header.Content-Type}
      - removeHeaders: {pattern: "*"}
      - setHeader: {name: X-Back, constant: returned}
      - setHeader: {name: Content-Type, constant: text/plain}
      - setHeader: {name: CamelHttpResponseCode, constant: 201}
      - setBody: {constant: made}
