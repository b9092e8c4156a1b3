# fileExist says what happens to a file that is there: by default it is replaced.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: new}
      - to: file:{{folder}}?fileName=replaced
      - to: file:{{folder}}?fileName=appended&fileExist=Append
      - to: file:{{folder}}?fileName=ignored&fileExist=Ignore
      - doTry:
          steps:
            - to: file:{{folder}}?fileName=failed&fileExist=Fail
          doCatch:
            - exception: [org.apache.camel.component.file.GenericFileOperationFailedException]
              steps:
                - log: it exists
      - log: done
