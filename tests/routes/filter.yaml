# A filter guards its own steps only.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: cod}
      - filter:
          simple: ${body} == 'cod'
          steps:
            - setBody: {constant: salted cod}
      - filter:
          simple: ${body} == 'eel'
          steps:
            - log: never
      - log: still ${body}
      - log: done
