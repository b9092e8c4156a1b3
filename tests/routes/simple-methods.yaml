# Java's methods on text, lists and maps.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: Fair Winds}
      - log: ${body.toUpperCase()} ${body.toLowerCase()} ${body.length()} ${body.length}
      - log: ${body.substring(5)} ${body.substring(0,4)} ${body.trim().toUpperCase()}
      - log: ${body.replace('Fair','Foul')} ${body.startsWith('Fair')} ${body.contains('x')}
      - setBody: {constant: '{"a": [1, 2, 3]}'}
      - unmarshal: {json: {}}
      - log: ${body.size()} ${body[a].size()} ${body.get('a')} ${body.isEmpty()}
      - log: done
