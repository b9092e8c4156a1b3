# Header names ignore case and keep their first spelling; properties and variables do not.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setHeader: {name: Ship-Name, constant: Beagle}
      - setHeader: {name: SHIP-NAME, constant: Endeavour}
      - setProperty: {name: Port, constant: Leith}
      - setVariable: {name: Wind, constant: west}
      - log: "${header.ship-name} [${exchangeProperty.port}] [${variable.wind}]"
      - log: "${exchangeProperty.Port} ${variable.Wind}"
      - to: log:out?showHeaders=true
      - log: done
