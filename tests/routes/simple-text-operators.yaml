# contains, regex, startsWith and endsWith.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: North Sea 42}
      - filter: {simple: "${body} contains 'Sea'", steps: [log: contains]}
      - filter: {simple: "${body} contains 'sea'", steps: [log: contains in another case]}
      - filter: {simple: "${body} contains 42", steps: [log: contains a number]}
      - filter: {simple: "${body} ~~ 'sea'", steps: [log: contains ignoring case]}
      - filter: {simple: "${body} !contains 'Bay'", steps: [log: does not contain]}
      - filter: {simple: "${body} regex 'Sea'", steps: [log: matches in part]}
      - filter: {simple: "${body} regex 'N.* [0-9]+'", steps: [log: matches whole]}
      - filter: {simple: "${body} !regex '[0-9]+'", steps: [log: does not match]}
      - filter: {simple: "${body} startsWith 'North'", steps: [log: starts]}
      - filter: {simple: "${body} endsWith '42'", steps: [log: ends]}
      - filter: {simple: "${body} starts with 'North'", steps: [log: starts in two words]}
      - log: done
