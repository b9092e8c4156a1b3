# What a request becomes: its headers, its query and its path's parts.
- from:
    uri: platform-http:/ships/{name}
    steps:
      - log: ${header.name} [${header.flag}] [${header.note}] [${header.x-captain}] [${body}]
      - log: ${header.CamelHttpMethod} ${header.CamelHttpPath} [${header.CamelHttpQuery}]
      - log: ${header.CamelHttpUri} ${header.CamelHttpUrl}
      - removeHeaders: {pattern: "*"}
      - setBody: {constant: seen}
