# seda: hands copies to another route, in order.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setHeader: {name: h, constant: header}
      - setProperty: {name: p, constant: property}
      - split:
          constant: a,b,last
          steps:
            - to: seda:queue
- from:
    uri: seda:queue
    steps:
      - log: ${body} ${header.h} ${exchangeProperty.p}
      - filter: {simple: "${body} == 'last'", steps: [log: done]}
