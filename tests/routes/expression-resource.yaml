# Expression text can be loaded from the classpath or a file.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setHeader: {name: who, constant: Ada}
      - setBody: {simple: "resource:classpath:resources/welcome.txt"}
      - log: "[${body}]"
      - setBody: {simple: "resource:file:{{folder}}/letter.txt"}
      - log: "[${body}]"
      - setBody: {constant: "resource:file:{{folder}}/letter.txt"}
      - log: "[${body}]"
      - log: done
