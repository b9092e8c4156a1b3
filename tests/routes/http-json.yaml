# JSON in, JSON out.
- from:
    uri: platform-http:/order
    steps:
      - unmarshal: {json: {}}
      - log: content type [${header.Content-Type}]
      - setBody: {simple: "${body[lines][0]}"}
      - marshal: {json: {}}
