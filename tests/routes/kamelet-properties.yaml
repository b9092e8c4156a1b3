# The URI wins over properties for an id, and those over properties for the Kamelet.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: letter}
      - to: kamelet:stamp-action
      - to: kamelet:stamp-action/special
      - to: kamelet:stamp-action/third?mark=in-uri
      - log: ${body}
      - log: done
