# && and || have the same precedence, and group from the left.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: "1"}
      - filter: {simple: "${body} == 1 && ${body} != 2", steps: [log: true and true]}
      - filter: {simple: "${body} == 1 && ${body} == 2", steps: [log: true and false]}
      - filter: {simple: "${body} == 2 || ${body} == 1", steps: [log: false or true]}
      - filter:
          simple: ${body} == 1 || ${body} == 2 && ${body} == 3
          steps:
            - log: true or false and false
      - filter:
          simple: ${body} == 2 && ${body} == 3 || ${body} == 1
          steps:
            - log: false and false or true
      - log: done
