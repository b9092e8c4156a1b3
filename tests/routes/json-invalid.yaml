# Text that is not JSON fails, as an IOException.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: "{not json"}
      - doTry:
          steps:
            - unmarshal: {json: {}}
          doCatch:
            - exception: [java.io.IOException]
              steps:
                - log: refused ${body}
      - log: done
