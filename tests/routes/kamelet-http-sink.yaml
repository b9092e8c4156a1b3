# The catalog's http-sink posts, unless told another method.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: parcel}
      - to: {uri: "kamelet:http-sink", parameters: {url: "http://127.0.0.1:{{port}}/inbox"}}
      - log: ${body} ${header.CamelHttpResponseCode}
      - to: {uri: "kamelet:http-sink", parameters: {url: "http://127.0.0.1:{{port}}/inbox", method: PUT}}
      - log: done
- route:
    id: inbox
    from:
      uri: platform-http:/inbox
      steps:
        - log: ${header.CamelHttpMethod} ${body}
        - setBody: {constant: received}
