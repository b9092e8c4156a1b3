# Ordering, as numbers when both sides look like numbers and else as text.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setHeader: {name: n, constant: "10"}
      - setHeader: {name: d, constant: "-2.5"}
      - setBody: {constant: pear}
      - filter: {simple: "${header.n} > 9", steps: [log: 10 > 9]}
      - filter: {simple: "${header.n} > '9'", steps: [log: 10 > quoted 9]}
      - filter: {simple: "${header.n} >= 10", steps: [log: 10 >= 10]}
      - filter: {simple: "${header.n} < 10", steps: [log: 10 < 10]}
      - filter: {simple: "${header.n} <= 10.5", steps: [log: 10 <= 10.5]}
      - filter: {simple: "${header.d} < -2", steps: [log: -2.5 < -2]}
      - filter: {simple: "${header.d} < ${header.n}", steps: [log: -2.5 < 10]}
      - filter: {simple: "${body} > 'apple'", steps: [log: pear > apple]}
      - filter: {simple: "${header.n} < '9a'", steps: [log: 10 < 9a]}
      - log: done
