# A file becomes a message, and is then moved to .camel. Hidden files and folders are passed over.
- from:
    uri: file:{{folder}}/in?initialDelay=0
    steps:
      - log: ${header.CamelFileName} ${header.CamelFileNameOnly} ${header.CamelFileLength} ${body}
      - log: ${header.CamelFileAbsolutePath} ${header.CamelFileParent}
      - log: done
