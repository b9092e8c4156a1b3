# With bridgeEndpoint, a request is passed on with its method, path and query.
- from:
    uri: platform-http:/front
    steps:
      - to: http://127.0.0.1:{{port}}/back?bridgeEndpoint=true
- from:
    uri: platform-http:/back?matchOnUriPrefix=true
    steps:
      - setBody: {simple: "${header.CamelHttpMethod} ${header.CamelHttpUri} ${body}"}
      - removeHeaders: {pattern: "*"}
