# davit route run examples/routes/greeter.yaml -p greeting=Ahoy
# curl http://127.0.0.1:8080/hello/Ada
- rest:
    get:
      - path: /hello/{name}
        to: direct:greet
- from:
    uri: direct:greet
    steps:
      - setBody:
          simple: "{{greeting:Hello}}, ${header.name}!"
      - log: ${body}
