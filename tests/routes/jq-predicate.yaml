# As a predicate, jq must give true: other values do not hold.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: '{"n": 5, "name": "x", "items": [{"id": 1}, {"id": 2}]}'}
      - filter: {jq: .n > 3, steps: [log: greater]}
      - filter: {jq: .n > 7, steps: [log: much greater]}
      - filter: {jq: .name, steps: [log: text holds]}
      - filter: {jq: .absent, steps: [log: null holds]}
      - split: {jq: ".items[]", steps: [log: "output ${body}"]}
      - split: {jq: .items, steps: [log: "element ${body}"]}
      - log: done
