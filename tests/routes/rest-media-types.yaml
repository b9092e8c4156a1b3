# What consumes and produces do to requests and replies.
- rest:
    get: [{path: /chart, produces: application/json, to: "direct:read"}]
    post: [{path: /chart, consumes: application/json, to: "direct:write"}]
- from: {uri: "direct:read", steps: [setBody: {constant: "[]"}]}
- from: {uri: "direct:write", steps: [setBody: {constant: stored}]}
