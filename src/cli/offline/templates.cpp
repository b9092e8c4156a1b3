#include "cli/offline/templates.hpp"

#include <fmt/format.h>

namespace davit::cli {
namespace {

constexpr std::string_view python_handler = R"(import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def handle(body: str) -> str:
    return f"Hello, {body or 'world'}!\n"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = handle(body.decode()).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    do_GET = do_POST


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
)";

constexpr std::string_view node_handler = R"(const { createServer } = require("node:http");
const { text } = require("node:stream/consumers");

async function handle(body) {
  return `Hello, ${body || "world"}!\n`;
}

createServer(async (request, response) => {
  try {
    response.end(await handle(await text(request)));
  } catch (error) {
    console.error(error);
    response.writeHead(500).end();
  }
}).listen(process.env.PORT, "127.0.0.1");
)";

constexpr std::string_view go_handler = R"go(package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
)

func handle(reply http.ResponseWriter, request *http.Request) {
	name, err := io.ReadAll(request.Body)
	if err != nil {
		http.Error(reply, err.Error(), http.StatusBadRequest)
		return
	}
	if len(name) == 0 {
		name = []byte("world")
	}
	fmt.Fprintf(reply, "Hello, %s!\n", name)
}

func main() {
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), http.HandlerFunc(handle)))
}
)go";

constexpr std::string_view go_start = R"(# The image has the program, and davit up builds it.
[ -x /function/handler ] && exec /function/handler
go build -buildvcs=false -o "$TMPDIR/handler" . && exec "$TMPDIR/handler"
)";

constexpr std::string_view go_stages = R"(FROM golang:1 AS build
WORKDIR /source
COPY . .
RUN CGO_ENABLED=0 go build -o /handler .

FROM busybox:1.37
COPY --from=build /handler /function/)";

constexpr std::string_view shell_handler =
    R"(# The request's body is standard input, and the reply is standard output.
name=$(cat)
printf 'Hello, %s!\n' "${name:-world}"
)";

struct Language {
  std::string_view command;
  std::string_view stages;  // The start of the Dockerfile.
  StringMap sources;
  std::string_view environment = "mode: http";
};

Language language_named(std::string_view name) {
  if (name == "python") {
    // Its server cannot read a body that comes in chunks.
    return {"python3 -u handler.py",
            "FROM python:3-slim",
            {{"handler.py", std::string(python_handler)}},
            "mode: http\n      http_buffer_req_body: true"};
  }
  if (name == "node")
    return {"node handler.js", "FROM node:lts-slim", {{"handler.js", std::string(node_handler)}}};
  if (name == "go") {
    return {"sh start.sh",
            go_stages,
            {{"handler.go", std::string(go_handler)},
             {"go.mod", "module function\n\ngo 1.19\n"},
             {"start.sh", std::string(go_start)}}};
  }
  return {"sh handler.sh",
          "FROM busybox:1.37",
          {{"handler.sh", std::string(shell_handler)}},
          "content_type: text/plain"};
}

}  // namespace

StringMap template_files(std::string_view language, std::string_view name) {
  auto [command, stages, files, environment] = language_named(language);
  files["stack.yml"] = fmt::format(R"(version: 1.0
provider:
  name: openfaas
functions:
  "{0}":
    # `davit up` runs fprocess in this folder. A cluster runs the image.
    fprocess: {1}
    image: ${{REGISTRY:-localhost}}/{0}:1
    environment:
      {2}
)",
                                   name, command, environment);
  files["Dockerfile"] = fmt::format(R"({}
COPY --from=localhost/davit:dev /usr/local/bin/davit-watchdog /usr/local/bin/
WORKDIR /function
COPY . .
{}USER 65532
ENTRYPOINT ["davit-watchdog"]
)",
                                    stages,
                                    environment.starts_with("mode: http")
                                        ? "ENV PORT=3000 upstream_url=http://127.0.0.1:3000\n"
                                        : "");
  return files;
}

}  // namespace davit::cli
