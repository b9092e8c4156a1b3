"""Camel K's objects, for tests to vary."""


def manifest(kind, name, spec, annotations=None, namespace="openfaas-fn"):
    metadata = {"name": name, "namespace": namespace, "annotations": annotations or {}}
    return {"apiVersion": "camel.apache.org/v1", "kind": kind, "metadata": metadata, "spec": spec}


def integration(name="it", annotations=None, **spec):
    return manifest("Integration", name, spec, annotations)


def route(uri, *steps):
    return {"from": {"uri": uri, "steps": list(steps)}}


def ticking(message="tick", uri="timer:tick?period=500&delay=0"):
    return route(uri, {"log": message})


def answering(text, path="/hello"):
    return route(f"platform-http:{path}", {"setBody": {"simple": text}})


def kamelet(name, template, **definition):
    return manifest("Kamelet", name, {"definition": definition, "template": template})


def bound(name, **properties):
    """A Pipe's endpoint that is a Kamelet."""
    ref = {"apiVersion": "camel.apache.org/v1", "kind": "Kamelet", "name": name}
    return {"ref": ref, "properties": properties}


def core_object(kind, name, labels=None, **fields):
    metadata = {"name": name, "namespace": "openfaas-fn", "labels": labels or {}}
    return {"apiVersion": "v1", "kind": kind, "metadata": metadata} | fields
