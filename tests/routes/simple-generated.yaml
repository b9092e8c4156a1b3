# Values that differ on each run have the right shape.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - filter: {simple: "${random(3,5)} range '3..4'", steps: [log: random within bounds]}
      - log: ${random(9,10)} ${random(1)}
      - filter: {simple: "${uuid} != ${uuid}", steps: [log: each uuid is new]}
      - filter: {simple: "${uuid} regex '[0-9A-F]{15}-[0-9A-F]{16}'", steps: [log: uuid in Camel's form]}
      - filter: {simple: "${exchangeId} == ${exchangeId}", steps: [log: the exchange keeps its id]}
      - log: done
