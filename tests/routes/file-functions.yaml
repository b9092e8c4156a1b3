# Simple's functions for file names.
- from:
    uri: file:{{folder}}/in?initialDelay=0&recursive=true&delete=true
    steps:
      - log: ${file:name} ${file:onlyname} ${file:name.noext} ${file:onlyname.noext}
      - log: ${file:ext} ${file:name.ext} ${file:size}
      - log: done
