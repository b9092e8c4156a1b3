"""Function Mesh manifests, with the least that is valid."""

API_VERSION = "compute.functionmesh.io/v1alpha1"


def spec(**fields):
    """A field that is None is left out."""
    least = {
        "image": "localhost/runner:1",
        "className": "example.Price",
        "input": {"topics": ["in"]},
        "java": {"jar": "/price.jar"},
        "pulsar": {"pulsarConfig": "pulsar"},
        "resources": {"requests": {"memory": "32Mi"}, "limits": {"memory": "500Mi"}},
    }
    return {key: value for key, value in (least | fields).items() if value is not None}


def manifest(kind, name, body, annotations=None):
    metadata = {"name": name, "namespace": "openfaas-fn", "annotations": annotations or {}}
    return {"apiVersion": API_VERSION, "kind": kind, "metadata": metadata, "spec": body}


def component(name, kind="Function", annotations=None, **fields):
    return manifest(kind, name, spec(**fields), annotations)


def flags_of(arguments):
    return {word[2:]: arguments[i + 1] for i, word in enumerate(arguments) if word[:2] == "--"}
