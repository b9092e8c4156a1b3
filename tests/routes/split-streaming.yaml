# A streaming split knows its size only at the last part.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: "a b c"}
      - split:
          tokenize: " "
          streaming: true
          steps:
            - log: ${body} [${exchangeProperty.CamelSplitSize}] ${exchangeProperty.CamelSplitComplete}
      - log: done
