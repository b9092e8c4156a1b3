# log: has no such option.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - to: log:out?showEverything=true
