# multiline, plain, and line breaks in the body.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setHeader: {name: deck, constant: upper}
      - setBody: {constant: "one\ntwo"}
      - to: log:joined
      - to: log:kept?skipBodyLineSeparator=false
      - to: log:plain?plain=true
      - to: log:tall?multiline=true&showHeaders=true
      - log: done
