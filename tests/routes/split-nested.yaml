# Lists split by item, and each level has its own index.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: '[[1, 2], ["x"]]'}
      - unmarshal: {json: {}}
      - split:
          simple: ${body}
          steps:
            - split:
                simple: ${body}
                steps:
                  - to: log:item
                  - log: inner ${exchangeProperty.CamelSplitIndex}
            - log: outer ${exchangeProperty.CamelSplitIndex} ${body}
      - log: done
