# Neither a null body nor a name outside the folder is written.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - doTry:
          steps:
            - to: file:{{folder}}/out?fileName=null.txt
          doCatch:
            - exception: [java.lang.Exception]
              steps:
                - log: no body
      - setBody: {constant: stowaway}
      - setHeader: {name: CamelFileName, constant: ../outside.txt}
      - doTry:
          steps:
            - to: file:{{folder}}/out
          doCatch:
            - exception: [java.lang.IllegalArgumentException]
              steps:
                - log: outside the folder
      - log: done
