# Headers go back to the caller, its own included, except Camel's and those of one hop.
- from:
    uri: platform-http:/reply/{segment}
    steps:
      - setHeader: {name: X-Added, constant: added}
      - setHeader: {name: CamelPrivate, constant: hidden}
      - setHeader: {name: Cache-Control, constant: no-store}
      - setHeader: {name: Content-Type, constant: text/csv}
      - setBody: {constant: "a,b"}
