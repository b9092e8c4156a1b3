# The header, exchangeProperty and variable languages.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setHeader: {name: h, constant: from a header}
      - setProperty: {name: p, constant: from a property}
      - setVariable: {name: v, constant: from a variable}
      - setBody: {header: h}
      - log: ${body}
      - setBody: {exchangeProperty: p}
      - log: ${body}
      - setBody: {variable: v}
      - log: ${body}
      - log: done
