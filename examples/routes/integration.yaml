# kubectl apply -f examples/routes/integration.yaml, or: davit up examples/hello examples/routes/integration.yaml
apiVersion: camel.apache.org/v1
kind: Integration
metadata:
  name: caller
spec:
  flows:
    - from:
        uri: timer:tick?period=5s
        steps:
          - setBody:
              constant: route
          - to: function:hello
          - log: ${body}
