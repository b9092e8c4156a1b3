# What jq gives, as text.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: '{"name": "Fram", "tons": 402, "crew": ["Ann", "Bo"], "afloat": true}'}
      - setHeader: {name: text, jq: .name}
      - setHeader: {name: number, jq: .tons + 1}
      - setHeader: {name: list, jq: .crew}
      - setHeader: {name: several, jq: ".crew[]"}
      - setHeader: {name: absent, jq: .nothing}
      - log: ${header.text} ${header.number} ${header.list} ${header.several} [${header.absent}]
      - transform: {jq: "{ship: .name, hands: (.crew | length)}"}
      - log: ${body}
      - transform: {jq: {expression: .ship, resultType: java.lang.String}}
      - to: log:out
      - log: done
