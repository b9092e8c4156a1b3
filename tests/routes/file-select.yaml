# include, exclude and sortBy choose files, and delete removes them.
- from:
    uri: file:{{folder}}/in
    parameters: {initialDelay: 0, include: .*csv, exclude: skip.*, sortBy: "file:name", delete: true}
    steps:
      - log: ${header.CamelFileName}
      - filter: {simple: "${body} == '2'", steps: [log: done]}
