# A header that is missing is looked for among the properties.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setProperty: {name: depth, constant: property}
      - log: ${header.depth}
      - setBody: {header: depth}
      - log: ${body}
      - setHeader: {name: depth, constant: header}
      - log: ${header.depth} ${exchangeProperty.depth}
      - log: done
