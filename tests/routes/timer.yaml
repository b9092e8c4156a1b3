# A timer's message is empty.
- from:
    uri: timer
    parameters: {timerName: bare, delay: "0", repeatCount: 1}
    steps:
      - to: log:out?showHeaders=true&showProperties=true&showExchangePattern=true
      - log: done
