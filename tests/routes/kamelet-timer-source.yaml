# The catalog's timer-source.
- route:
    id: ticks
    from:
      uri: kamelet:timer-source
      parameters: {message: tick tock, repeatCount: 1}
      steps:
        - to: log:out?showHeaders=true
        - log: done
