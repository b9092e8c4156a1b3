# in and range.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: "5"}
      - filter: {simple: "${body} in '3,5,8'", steps: [log: among]}
      - filter: {simple: "${body} in '3, 5'", steps: [log: among with a space]}
      - filter: {simple: "${body} in '05'", steps: [log: among as a number]}
      - filter: {simple: "${body} !in '15,55'", steps: [log: not among]}
      - filter: {simple: "${body} range '1..5'", steps: [log: at the top]}
      - filter: {simple: "${body} range '5..10'", steps: [log: at the bottom]}
      - filter: {simple: "${body} range '6..10'", steps: [log: below]}
      - filter: {simple: "${body} !range '6..10'", steps: [log: outside]}
      - log: done
