# JSON becomes maps, lists and scalars, which print as Java prints them.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody:
          constant: '{"z": 1, "a": [true, null, "x"], "big": 5000000000, "d": 2.50, "e": 1e10, "m": {}}'
      - unmarshal: {json: {}}
      - to: log:map?showHeaders=true
      - setBody: {constant: '[1, 5000000000, 2.0, 0.00001, "x", false, [1], {"k": null}]'}
      - unmarshal: {json: {library: Jackson}}
      - split: {simple: "${body}", steps: [to: "log:item"]}
      - log: done
