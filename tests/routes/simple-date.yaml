# Date patterns, with literals in quotes.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {simple: "${date:now:yyyy-MM-dd'T'HH:mm:ss.SSSZ}"}
      - filter:
          simple: ${body} regex '20\d\d-[01]\d-[0-3]\dT[0-2]\d:[0-5]\d:[0-5]\d\.\d\d\d\+0000'
          steps:
            - log: full
      - filter: {simple: "${date:now:yyMMdd} regex '[0-9]{6}'", steps: [log: short]}
      - log: ${date:now:'at sea'}
      - log: done
