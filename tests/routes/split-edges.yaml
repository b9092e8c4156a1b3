# Spaces, empty parts, and nothing to split.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - split: {constant: "a, b ,,c,", steps: [log: "commas [${body}]"]}
      - split: {constant: ",a", steps: [log: "leading [${body}]"]}
      - split: {constant: "a; b;;c;", delimiter: ";", steps: [log: "delimiter [${body}]"]}
      - split: {constant: single, steps: [log: "single [${body}]"]}
      - split: {constant: "", steps: [log: "empty [${body}]"]}
      - split: {simple: "${body}", steps: [log: "null [${body}]"]}
      - log: done
