# A handled exception ends the route, with the handler's result as the reply.
- onException:
    exception: [java.lang.IllegalStateException]
    handled: {constant: "true"}
    steps:
      - log: ${exception.message} in ${exchangeProperty.CamelFailureRouteId} with ${body}
      - setBody: {constant: sorry}
- route:
    id: fragile
    from:
      uri: platform-http:/fail
      steps:
        - setBody: {constant: partway}
        - to: direct:deep
        - log: never
- route:
    id: deep
    from:
      uri: direct:deep
      steps:
        - throwException: {exceptionType: java.lang.IllegalStateException, message: aground}
