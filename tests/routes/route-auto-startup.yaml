# A route with autoStartup off does not run.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - delay: {constant: 20}
      - log: done
- route:
    autoStartup: false
    from:
      uri: timer:idle?delay=0&period=1
      steps:
        - log: never
