# direct: shares the exchange with the route that it calls.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: out}
      - setProperty: {name: p, constant: before}
      - to: {uri: direct, parameters: {name: there}}
      - log: ${routeId} ${body} ${header.h} ${exchangeProperty.p} ${variable.v}
      - log: done
- route:
    id: callee
    from:
      uri: direct://there
      steps:
        - log: ${routeId} ${body} ${exchangeProperty.p}
        - setBody: {constant: back}
        - setHeader: {name: h, constant: header}
        - setProperty: {name: p, constant: after}
        - setVariable: {name: v, constant: variable}
