# Text splits on commas. Parts are copies, and the original goes on.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: "a,b,c"}
      - setHeader: {name: mark, constant: original}
      - split:
          simple: ${body}
          steps:
            - log: >-
                ${body} ${header.mark} ${exchangeProperty.CamelSplitIndex}
                ${exchangeProperty.CamelSplitSize} ${exchangeProperty.CamelSplitComplete}
            - setHeader: {name: mark, constant: changed}
            - setProperty: {name: inner, constant: changed}
            - setVariable: {name: inner, constant: changed}
      - log: ${body} ${header.mark} [${exchangeProperty.inner}] [${variable.inner}]
      - log: "[${exchangeProperty.CamelSplitSize}]"
      - log: done
