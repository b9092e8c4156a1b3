# A disabled step is passed over; id and description change nothing.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {id: first, description: sets the body, constant: kept}
      - setBody: {disabled: true, constant: replaced}
      - log: ${body}
      - log: done
