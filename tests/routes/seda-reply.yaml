# A caller that expects a reply waits for seda:, unless it sends InOnly.
- from:
    uri: platform-http:/wait
    steps:
      - setBody: {constant: asked}
      - to: seda:work
- from:
    uri: platform-http:/leave
    steps:
      - setBody: {constant: asked}
      - to: {uri: "seda:work", pattern: InOnly}
- from:
    uri: seda:work
    steps:
      - setBody: {constant: answered}
