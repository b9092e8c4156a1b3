# pipeline and step group steps, here as branches of a multicast.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: start}
      - multicast:
          steps:
            - pipeline:
                steps:
                  - setBody: {simple: "${body} left"}
                  - log: ${body}
            - step:
                id: right
                steps:
                  - setBody: {simple: "${body} right"}
                  - log: ${body}
      - log: done
