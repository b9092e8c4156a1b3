# maxChars clips the body, and then the line.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: abcdefghijklmnopqrstuvwxyz0123456789}
      - to: log:plain?maxChars=10&plain=true
      - to: log:line?maxChars=30
      - to: log:tall?maxChars=20&multiline=true
      - log: done
