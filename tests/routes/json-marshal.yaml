# Values become JSON bytes, with a content type.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: '{ "z": 1.50, "a": ["é", null, "q\"t"] }'}
      - unmarshal: {json: {}}
      - marshal: {json: {}}
      - log: ${body} ${header.Content-Type}
      - to: log:out
      - setBody: {constant: just text}
      - marshal: {json: {}}
      - log: ${body}
      - log: done
