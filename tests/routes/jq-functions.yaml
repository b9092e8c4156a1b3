# jq reads headers, properties and variables, always as text.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setHeader: {name: count, constant: 3}
      - setProperty: {name: port, constant: Oslo}
      - setVariable: {name: wind, constant: calm}
      - setBody: {constant: "{}"}
      - transform:
          jq: >-
            .count = header("count") | .port = property("port") | .wind = variable("wind")
            | .absent = header("absent") | .fallback = header("absent"; "none")
      - log: ${body}
      - log: done
