# An option whose optional placeholder is missing is dropped.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - to: {uri: "log:dropped", parameters: {showBodyType: "{{?absent}}"}}
      - to: {uri: "log:used", parameters: {showBodyType: "{{?given}}"}}
      - to: log:in-uri?showBody={{?absent}}&showBodyType={{?given}}
      - log: done
