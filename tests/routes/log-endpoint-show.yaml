# Each show option of log:, and the order of fields and of headers.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: cargo}
      - to: log:none?showHeaders=true&showProperties=true&showVariables=true
      - setHeader: {name: zulu, constant: last}
      - setHeader: {name: Mike, constant: middle}
      - setHeader: {name: alpha, constant: first}
      - setProperty: {name: berth, constant: "4"}
      - setVariable: {name: tide, constant: high}
      - to: log:headers?showHeaders=true
      - to: log:properties?showProperties=true
      - to: log:variables?showVariables=true
      - to: log:pattern?showExchangePattern=true
      - to: log:route?showRouteId=true
      - to: log:untyped?showBodyType=false
      - to: log:bodiless?showBody=false
      - to: log:nothing?showBody=false&showBodyType=false
      - to: log:many?showHeaders=true&showProperties=true&showExchangePattern=true&showRouteId=true
      - log: done
