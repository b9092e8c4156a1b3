version: 1.0
provider:
  name: openfaas
functions:
  hello:
    # `davit up` runs fprocess in this folder for each call; a cluster runs the image.
    fprocess: sh hello.sh
    image: ${REGISTRY:-localhost}/hello:1
    environment:
      greeting: Hello
      content_type: text/plain
