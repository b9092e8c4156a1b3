# A posted form's fields become headers, and the body a map.
- from:
    uri: platform-http:/form
    steps:
      - log: ${header.name} ${header.rank} ${body[name]}
      - removeHeaders: {pattern: "*"}
      - setBody: {constant: seen}
