# 200, 204 for nothing, the status that the route sets, and 500 for a failure.
- from: {uri: "platform-http:/text", steps: [setBody: {constant: fine}]}
- from: {uri: "platform-http:/null", steps: [setHeader: {name: X-Seen, constant: "yes"}]}
- from: {uri: "platform-http:/blank", steps: [setBody: {constant: ""}]}
- from:
    uri: platform-http:/chosen
    steps:
      - setHeader: {name: CamelHttpResponseCode, constant: 404}
      - setBody: {constant: no such ship}
- from:
    uri: platform-http:/failed
    steps:
      - setBody: {constant: unseen}
      - throwException: {exceptionType: java.lang.IllegalStateException, message: private}
