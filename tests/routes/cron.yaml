# A schedule with seconds, where + is a space. Only the first firing is logged.
- from:
    uri: cron:often?schedule=0/1+*+*+*+*+?
    steps:
      - filter:
          simple: ${variable.global:fired} == null
          steps:
            - setVariable: {name: "global:fired", constant: "yes"}
            - to: log:out?showExchangePattern=true
            - log: done
