# Equality, as numbers when both sides are whole numbers.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: Tern}
      - setHeader: {name: n, constant: "007"}
      - setHeader: {name: d, constant: "1.50"}
      - setHeader: {name: flag, constant: "TRUE"}
      - filter: {simple: "${body} == 'Tern'", steps: [log: same text]}
      - filter: {simple: '${body} == "Tern"', steps: [log: double quotes]}
      - filter: {simple: "${body} == 'tern'", steps: [log: other case]}
      - filter: {simple: "${body} =~ 'tern'", steps: [log: ignoring case]}
      - filter: {simple: "${body} !=~ 'gull'", steps: [log: differs ignoring case]}
      - filter: {simple: "${body} != 'Gull'", steps: [log: differs]}
      - filter: {simple: "${header.n} == 7", steps: [log: 007 is 7]}
      - filter: {simple: "${header.n} == '7'", steps: [log: 007 is quoted 7]}
      - filter: {simple: "${header.d} == 1.5", steps: [log: 1.50 is 1.5]}
      - filter: {simple: "${header.d} == '1.5'", steps: [log: 1.50 is quoted 1.5]}
      - filter: {simple: "${header.flag} == true", steps: [log: TRUE is true]}
      - log: done
