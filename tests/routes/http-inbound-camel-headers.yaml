# A caller cannot set Camel's own headers.
- from:
    uri: platform-http:/guard
    steps:
      - setBody: {simple: "[${header.CamelFileName}] [${header.CamelSecret}]"}
