# tokenize splits on a token, which is a regular expression.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: "one\n two\n\nthree\n"}
      - split: {tokenize: {token: "\n"}, steps: [log: "line [${body}]"]}
      - split: {tokenize: {token: '\n'}, steps: [log: "escaped [${body}]"]}
      - setBody: {constant: "a, b,,c"}
      - split: {tokenize: ",", steps: [log: "comma [${body}]"]}
      - setBody: {constant: "a1b22c"}
      - split: {tokenize: {token: "[0-9]+", regex: true}, steps: [log: "regex [${body}]"]}
      - split: {tokenize: {token: "[0-9]+"}, steps: [log: "unmarked [${body}]"]}
      - log: done
