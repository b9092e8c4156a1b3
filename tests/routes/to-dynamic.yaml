# toD computes its address for each message.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - split:
          constant: red,green
          steps:
            - toD: direct:${body}
            - toD: {uri: "log:${body}", parameters: {showBodyType: false}}
      - log: done
- from:
    uri: direct:red
    steps:
      - setBody: {constant: port}
- from:
    uri: direct:green
    steps:
      - setBody: {constant: starboard}
