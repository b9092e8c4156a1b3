# A file keeps its name and folder when written elsewhere, and move names where it goes after.
- from:
    uri: file:{{folder}}/in?initialDelay=0&recursive=true&move=.sent
    steps:
      - to: file:{{folder}}/out
      - log: done
