# Placeholders in expressions, URIs and options, with defaults.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - log: "{{ship}} and {{title}}"
      - log: "{{absent:a default}} {{ship:unused}} [{{absent:}}] {{absent:a:b}}"
      - setBody: {constant: "{{ship}}"}
      - to: log:{{logger}}?showBodyType={{show}}
      - filter: {simple: "${body} == '{{ship}}'", steps: [log: in a predicate]}
      - setHeader: {name: "{{logger}}", constant: by name}
      - log: ${header.chosen}
      - log: done
