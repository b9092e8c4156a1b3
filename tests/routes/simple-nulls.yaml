# Null is empty in mixed text, and stays null on its own.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - log: "[${header.absent}] [${exchangeProperty.absent}] [${variable.absent}] [${exception.message}]"
      - log: ${body}
      - setHeader: {name: copy, simple: "${header.absent}"}
      - to: log:out?showHeaders=true
      - filter: {simple: "${header.absent} == null", steps: [log: equals null]}
      - filter: {simple: "${header.absent} != 'x'", steps: [log: differs from text]}
      - filter: {simple: "${header.absent} == ''", steps: [log: equals empty text]}
      - filter: {simple: "${header.absent} > 1", steps: [log: greater]}
      - filter: {simple: "${header.absent} < 1", steps: [log: less]}
      - filter: {simple: "${header.absent} >= ${header.other}", steps: [log: at least another null]}
      - filter: {simple: "${header.absent} contains 'x'", steps: [log: contains]}
      - filter: {simple: "${header.absent} !contains 'x'", steps: [log: does not contain]}
      - filter: {simple: "${header.absent} regex '.*'", steps: [log: matches]}
      - filter: {simple: "${header.absent} !in 'a,b'", steps: [log: is not among]}
      - log: done
