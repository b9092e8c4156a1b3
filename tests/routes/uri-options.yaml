# Options come from the URI or from parameters, in either case style.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setHeader: {name: h, constant: v}
      - to: log://slashes?showBodyType=false
      - to: {uri: "log:quoted", parameters: {showHeaders: "true"}}
      - to: {uri: "log:kebab", parameters: {show-headers: true}}
      - to: log:kebab-in-uri?show-body-type=false
      - log: done
