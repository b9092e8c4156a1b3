# A lone function as a predicate.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: '["text", "true", "FALSE", "", " ", "0", 0, true, false, [], [0], {}]'}
      - unmarshal: {json: {}}
      - split:
          simple: ${body}
          steps:
            - choice:
                when:
                  - simple: ${body}
                    steps:
                      - log: "[${body}] holds"
                otherwise:
                  steps:
                    - log: "[${body}] does not hold"
      - filter: {simple: "${header.absent}", steps: [log: null holds]}
      - log: done
