"""`davit new`, and completion."""

import subprocess

import pytest
from command_line import CommandLine
from programs import DAVIT


@pytest.mark.parametrize("language", ["python", "node", "go", "shell"])
def test_a_new_function_answers_at_once(start_up, tmp_path, language):
    davit = CommandLine(tmp_path)
    davit("new", "greet", "--lang", language)
    assert davit("check", "-f", "greet").stdout == ""
    gateway = start_up("greet").gateway
    assert gateway.request("POST", "/function/greet", b"Ada").text == "Hello, Ada!\n"
    assert (
        gateway.request("POST", "/function/greet", iter([b"in ", b"chunks"])).text
        == "Hello, in chunks!\n"
    )


def test_new_overwrites_nothing(tmp_path):
    davit = CommandLine(tmp_path)
    mine = davit.write("greet/handler.sh", "mine")
    assert "exists already" in davit("new", "greet", "--lang", "shell", status=1).stderr
    assert mine.read_text() == "mine"
    assert "cannot name a function" in davit("new", "../up", "--lang", "shell", status=1).stderr


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("sec", ["secret"]),
        ("route ", ["run"]),
        ("route run --health", ["--health-listen"]),
        ("render -o ", ["yaml", "json"]),
        ("render -f ", []),
        ("new x --lang no", ["node"]),
    ],
)
def test_bash_completes(line, offered):
    script = """
        source <("$0" completion bash)
        COMP_WORDS=("$0" "$@") COMP_CWORD=$#
        _davit "$0" "${!#}"
        echo "${COMPREPLY[@]}"
    """
    words = line.split(" ")
    assert (
        subprocess.check_output(["bash", "-c", script, DAVIT, *words], text=True).split() == offered
    )
