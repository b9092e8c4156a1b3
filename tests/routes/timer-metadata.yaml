# includeMetadata gives the count, as a property.
- from:
    uri: timer:bell?delay=0&period=5ms&repeatCount=3&includeMetadata=true&fixedRate=true
    steps:
      - log: >-
          ${exchangeProperty.CamelTimerName} ${exchangeProperty.CamelTimerCounter}
          ${exchangeProperty.CamelTimerPeriod} [${header.CamelTimerCounter}]
      - filter: {simple: "${header.CamelTimerFiredTime} != null", steps: [log: has a time]}
      - filter: {simple: "${exchangeProperty.CamelTimerCounter} == 3", steps: [log: done]}
