"""`davit new`, `up --watch`, colour and completion."""

import os
import pty
import subprocess

import pytest
from command_line import CommandLine
from programs import DAVIT
from waiting import becomes, stays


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


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_watch_reloads_on_save_and_keeps_the_last_good_version(start_up, tmp_path):
    for name in ("greet", "other"):
        CommandLine(tmp_path)("new", name, "--lang", "python")
    code, stack = tmp_path / "greet/handler.py", tmp_path / "greet/stack.yml"
    up = start_up("--watch", "greet", "other")
    up.gateway.settled("other")
    bystanders = up.gateway.ready("other")

    def greeting():
        return up.gateway.call("greet", "Ada").text

    assert greeting() == "Hello, Ada!\n"
    edit(code, "Hello", "Howdy")
    becomes(greeting, "Howdy, Ada!\n")

    edit(code, "import os", "import os as")
    becomes(lambda: any("SyntaxError" in each["text"] for each in up.gateway.logs("greet")), True)
    edit(stack, "functions:", "functions: [")
    up.says(r"stack.yml:\d+:\d+: error")
    assert greeting() == "Howdy, Ada!\n"

    edit(stack, "functions: [", "functions:")
    edit(code, "import os as", "import os")
    edit(code, "Howdy", "Hi")
    becomes(greeting, "Hi, Ada!\n")
    assert up.gateway.ready("other") == bystanders


def test_watch_restarts_nothing_for_litter_or_a_scaling_label(start_up, tmp_path):
    CommandLine(tmp_path)("new", "greet", "--lang", "shell")
    gateway = start_up("--watch", "greet").gateway
    gateway.settled("greet")
    before = gateway.ready("greet")
    for litter in (".handler.sh.swp", "handler.sh~", "run.log"):
        (tmp_path / "greet" / litter).write_text("x")
    label = "com.openfaas.scale.max"
    edit(tmp_path / "greet/stack.yml", "    image:", f"    labels: {{{label}: 7}}\n    image:")
    becomes(lambda: gateway.status("greet")["labels"].get(label), "7")
    stays(lambda: gateway.ready("greet"), before, 1)


@pytest.mark.parametrize(
    ("env", "start"),
    [
        ({}, b"\x1b[1;31merror\x1b[0m: "),
        ({"NO_COLOR": "1"}, b"error: "),
        ({"TERM": "dumb"}, b"error: "),
    ],
)
def test_colour_is_for_terminals_that_want_it(tmp_path, env, start):
    arguments = ["new", "No Name", "--lang", "go"]
    screen, terminal = pty.openpty()
    subprocess.run([DAVIT, *arguments], cwd=tmp_path, env=env, stderr=terminal)
    assert os.read(screen, 1000).startswith(start)
    os.close(screen), os.close(terminal)
    assert CommandLine(tmp_path)(*arguments, status=1, env=env).stderr.startswith("error: ")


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
