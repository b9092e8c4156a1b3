# The name is the option, else the header. Folders are made.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: one}
      - setHeader: {name: CamelFileName, constant: sub/by-header.txt}
      - to: file:{{folder}}/out
      - log: ${header.CamelFileNameProduced}
      - to: file:{{folder}}/out?fileName=by-option.txt
      - to: file:{{folder}}/out?fileName=${body}.txt
      - log: ${header.CamelFileName}
      - log: done
