# prettyPrint lays JSON out as Jackson does.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: '{"a": [1, 2], "b": {"c": [{"d": null}]}, "e": [], "f": {}}'}
      - unmarshal: {json: {}}
      - marshal: {json: {prettyPrint: true}}
      - log: ${body}
      - log: done
