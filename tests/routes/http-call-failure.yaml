# A status outside 200 to 299 is an error, unless throwExceptionOnFailure is off.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - doTry:
          steps:
            - to: http://127.0.0.1:{{port}}/status?code=503
          doCatch:
            - exception: [org.apache.camel.http.base.HttpOperationFailedException]
              steps:
                - log: ${exception.message}
                - log: ${header.CamelHttpResponseCode} [${body}]
      - to: http://127.0.0.1:{{port}}/status?code=404&throwExceptionOnFailure=false
      - log: ${header.CamelHttpResponseCode} ${body}
      - to: http://127.0.0.1:{{port}}/status?code=302&throwExceptionOnFailure=false
      - log: ${header.CamelHttpResponseCode} ${header.Location}
      - log: done
- from:
    uri: platform-http:/status
    steps:
      - setHeader: {name: CamelHttpResponseCode, simple: "${header.code}"}
      - removeHeader: {name: code}
      - setHeader: {name: Location, constant: /elsewhere}
      - setBody: {constant: explanation}
