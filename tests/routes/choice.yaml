# Only the first true branch runs, and the route carries on.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: "3,30,300"}
      - split:
          simple: ${body}
          steps:
            - choice:
                when:
                  - simple: ${body} > 100
                    steps:
                      - log: ${body} is large
                  - expression: {simple: "${body} > 10"}
                    steps:
                      - log: ${body} is middling
                otherwise:
                  steps:
                    - log: ${body} is small
            - log: after ${body}
      - choice:
          when:
            - simple: ${body} == 'other'
              steps:
                - log: never
      - log: done
