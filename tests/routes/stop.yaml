# stop ends the exchange, also in the route that called.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - split:
          constant: go,halt,go on
          steps:
            - to: direct:gate
            - log: passed ${body}
      - log: done
- from:
    uri: direct:gate
    steps:
      - filter:
          simple: ${body} == 'halt'
          steps:
            - stop: {}
      - log: through ${body}
