"""Davit refuses dependencies by images/camel/components.txt, so it must say what the image has."""

import re
from xml.etree import ElementTree

from programs import REPOSITORY

SOURCE = REPOSITORY / "images/camel"
BROUGHT_BY_OTHERS = {"core", "joor", "platform-http"}


def listed():
    lines = (SOURCE / "components.txt").read_text().splitlines()
    return [words for line in lines if (words := line.partition("#")[0].split())]


def pom():
    return ElementTree.parse(SOURCE / "pom.xml")


def test_the_list_names_what_the_pom_gathers():
    gathered = {
        each.findtext("{*}artifactId").removeprefix("camel-")
        for each in pom().iterfind(".//{*}dependency")
        if each.findtext("{*}groupId") == "org.apache.camel"
    } - {"bom"}
    assert sorted(name for name, *_ in listed()) == sorted(gathered | BROUGHT_BY_OTHERS)


def test_each_scheme_has_one_component():
    schemes = [scheme for _, *served in listed() for scheme in served]
    assert sorted(schemes) == sorted(set(schemes))


def test_the_dockerfile_and_the_pom_default_to_one_version():
    default = re.search(r"ARG CAMEL_VERSION=(\S+)", (SOURCE / "Dockerfile").read_text())[1]
    assert pom().findtext("{*}properties/{*}camel.version") == default
