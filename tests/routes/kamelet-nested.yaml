# twice-action calls stamp-action.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: say}
      - to: kamelet:twice-action?word=aye
      - log: ${body}
      - log: done
