# A tap gets a copy. Neither its changes nor its failure reach the caller.
- from:
    uri: platform-http:/tap
    steps:
      - setBody: {constant: original}
      - setHeader: {name: mark, constant: original}
      - wireTap: {uri: "direct:tap"}
      - setBody: {simple: "${body} went on"}
- from:
    uri: direct:tap
    steps:
      - to: log:tap?showExchangePattern=true
      - setHeader: {name: mark, constant: tapped}
      - log: done
      - throwException: {exceptionType: java.lang.IllegalStateException, message: unseen}
