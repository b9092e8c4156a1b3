# CamelHttpPath adds to the address, and CamelHttpQuery and CamelHttpUri replace parts of it.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - to: {uri: "http://127.0.0.1:{{port}}/base", parameters: {word: "a b", httpMethod: GET}}
      - setHeader: {name: CamelHttpPath, constant: /more}
      - setHeader: {name: CamelHttpQuery, constant: b=2}
      - to: http://127.0.0.1:{{port}}/base?a=1
      - removeHeaders: {pattern: "*"}
      - setHeader: {name: CamelHttpUri, constant: "http://127.0.0.1:{{port}}/base/other"}
      - to: http://127.0.0.1:{{port}}/base
      - to: http://127.0.0.1:{{port}}/base?bridgeEndpoint=true
      - log: done
- from:
    uri: platform-http:/base?matchOnUriPrefix=true
    steps:
      - log: ${header.CamelHttpUri}
      - removeHeaders: {pattern: "*"}
