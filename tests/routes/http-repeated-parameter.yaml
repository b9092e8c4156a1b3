# A repeated query parameter is a list.
- from:
    uri: platform-http:/list
    steps:
      - setBody: {simple: "got ${header.tag}"}
