# rest sends each verb and path to an endpoint.
- rest:
    path: /api
    get: [{path: "/boats/{id}", to: "direct:get"}]
    post: [{path: /boats, to: "direct:post"}]
    put: [{path: "/boats/{id}", to: "direct:put"}]
    patch: [{path: "/boats/{id}", to: {uri: "direct:patch"}}]
    delete: [{path: "/boats/{id}", to: "direct:delete"}]
- from: {uri: "direct:get", steps: [setBody: {simple: "boat ${header.id}"}]}
- from: {uri: "direct:post", steps: [setBody: {simple: "added ${body}"}]}
- from: {uri: "direct:put", steps: [setBody: {simple: "${header.id} is now ${body}"}]}
- from: {uri: "direct:patch", steps: [setBody: {simple: "${header.id} gains ${body}"}]}
- from: {uri: "direct:delete", steps: [setBody: {simple: "${header.id} is gone"}]}
