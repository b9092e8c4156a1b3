# Camel 4 no longer reads steps in kebab-case.
- from:
    uri: timer:once?delay=0&repeatCount=1
    steps:
      - set-body: {constant: old}
