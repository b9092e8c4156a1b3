# Each branch gets a copy of the original, and the last one's result goes on.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: signal}
      - multicast:
          steps:
            - to: direct:first
            - to: direct:second
      - to: log:after?showHeaders=true
      - log: done
- from:
    uri: direct:first
    steps:
      - log: first got ${body} as ${exchangeProperty.CamelMulticastIndex}
      - setHeader: {name: first, constant: was here}
      - setBody: {constant: one}
- from:
    uri: direct:second
    steps:
      - log: second got ${body} [${header.first}] ${exchangeProperty.CamelMulticastComplete}
      - setHeader: {name: second, constant: was here}
      - setBody: {constant: two}
