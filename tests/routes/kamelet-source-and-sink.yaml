# A source and a sink of our own.
- route:
    id: chime
    from:
      uri: kamelet:bell-source
      parameters: {sound: dong}
      steps:
        - log: ${body} from ${header.origin} in ${routeId}
        - to: kamelet:ledger-sink
        - to: kamelet:ledger-sink?book=diary&typed=false
        - log: done
