# How log: shows a file.
- from:
    uri: file:{{folder}}/in?initialDelay=0&noop=true
    steps:
      - to: log:file
      - convertBodyTo: {type: String}
      - to: log:text
      - log: done
