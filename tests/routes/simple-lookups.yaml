# The ways to name a header, a property and a variable.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - setBody: {constant: hull}
      - setHeader: {name: mast, constant: main}
      - setHeader: {name: dotted.name, constant: dots}
      - setProperty: {name: keel, constant: oak}
      - setVariable: {name: sail, constant: jib}
      - log: ${body} ${in.body} ${bodyAs(String)}
      - log: ${header.mast} ${headers.mast} ${header[mast]} ${headers[mast]} ${in.header.mast}
      - log: ${header.dotted.name} ${header[dotted.name]} ${header['mast']}
      - log: ${exchangeProperty.keel} ${exchangeProperty[keel]} ${variable.sail} ${variable[sail]}
      - log: ${headers}
      - log: done
