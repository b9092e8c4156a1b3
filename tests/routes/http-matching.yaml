# httpMethodRestrict and matchOnUriPrefix.
- from:
    uri: platform-http:/exact?httpMethodRestrict=POST,PUT
    steps:
      - setBody: {constant: exact}
- from:
    uri: platform-http
    parameters: {path: /tree, matchOnUriPrefix: true}
    steps:
      - setBody: {simple: "${header.CamelHttpPath}"}
