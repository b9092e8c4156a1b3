# Backslash escapes, and text that only looks like syntax.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {simple: 'a\tb\nc\}d\qe'}
      - to: log:out?plain=true
      - setBody: {simple: 'costs $5 {each} && more == "less"'}
      - to: log:out?plain=true
      - log: 'no function, so \n stays'
      - log: '${routeId} has one, so \n breaks'
      - log: $simple{routeId}
      - log: done
