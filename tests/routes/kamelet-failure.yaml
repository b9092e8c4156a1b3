# A failure inside a Kamelet goes to the error handler of the route that called it.
- errorHandler:
    deadLetterChannel: {deadLetterUri: "direct:dead"}
- route:
    id: dead
    from:
      uri: direct:dead
      steps:
        - log: ${exception.message}
        - log: done
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - to: kamelet:reef-action
      - log: never
