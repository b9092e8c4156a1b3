# The types that log: names for jq's results.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - split:
          constant: '{"a": 1};[1];"text";7;1.5;true'
          delimiter: ;
          steps:
            - setBody: {jq: .}
            - to: log:out
      - log: done
