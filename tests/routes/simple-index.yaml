# Indexing maps and lists.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: '{"ship": {"name": "Fram"}, "crew": ["Ann", "Bo", "Cy"], "tons": 402}'}
      - unmarshal: {json: {}}
      - log: ${body[tons]} ${body[ship][name]} ${body['ship']['name']} [${body[absent]}]
      - log: ${body[crew][0]} ${body[crew][last]} ${body[crew][last-1]}
      - setHeader: {name: crew, simple: "${body[crew]}"}
      - log: ${header.crew[1]}
      - setBody: {simple: "${body[crew]}"}
      - log: ${body[2]}
      - doTry:
          steps:
            - log: ${body[3]}
          doCatch:
            - exception: [java.lang.Exception]
              steps:
                - log: out of range
      - log: done
