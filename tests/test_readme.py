"""The README's commands, in its order and in one folder, cut short. Gemini is a scripted server."""

import re
import shlex
import socket
import sys
from urllib.request import urlopen

import pytest

from ch_ray.bench.scripted import step_of
from tests.manual import ROOT
from tests.playing import DONE, Run, press, role_of
from tests.processes import ch as in_a_process
from tests.processes import launched

BLOCKS = re.findall(r"(?s)```sh\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"))
LINES = [
    words
    for block in BLOCKS
    for line in block.replace("\\\n", " ").splitlines()
    if (words := shlex.split(line, comments=True))
]
BRIEFLY = "cluster=inline limits.steps=1"
ADDED = {
    "run model=gemini-flash harness=continual": "cluster=inline limits.steps=21",
    "fork": "cluster=inline limits.steps=22",
    "run": BRIEFLY,
    "sweep experiment=quick": "--dry-run",
    "sweep": BRIEFLY,
    "colearn": "--dry-run",
    "trinity run": "--dry-run",
}
"""By the first of these that a command begins with."""
REFUSED = {"rom=red.gb": "red.gb", "submit": "127.0.0.1"}
"""What a test cannot have, and how the command says so once it has accepted the rest."""


def commands():
    for words in LINES:
        if words[0] == "ch":
            yield words[1:]
        elif words[-1].startswith("ARGS="):
            yield [words[-2], *words[-1].removeprefix("ARGS=").split()]


def model(request):
    if role_of(request) != "agent" or not request.tools or "Step " not in request.messages[-1].text:
        return DONE
    return press("LEFT" if step_of(request) % 2 else "RIGHT")


@pytest.fixture
def user(serve, tmp_path, monkeypatch):
    with socket.socket() as nobody:
        nobody.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{nobody.getsockname()[1]}"
        append = "import sys; open(sys.argv[1] + '/prompt.md', 'a').write('Keep off the grass.')"
        for name, value in {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": serve(model).url("gemini"),
            "EDITOR": shlex.join([sys.executable, "-c", append]),
            "RAY_ADDRESS": nowhere,
            "RAY_AUTH_TOKEN": "dummy",
            "AWS_ENDPOINT_URL": nowhere,
            "AWS_ACCESS_KEY_ID": "dummy",
            "AWS_SECRET_ACCESS_KEY": "dummy",
            "AWS_DEFAULT_REGION": "us-east-1",
        }.items():
            monkeypatch.setenv(name, value)
        monkeypatch.chdir(tmp_path)
        yield


def view(words):
    with launched(*words, "--port", "0") as viewer, urlopen(viewer.stdout.readline().strip()) as page:
        return page.status


def test_every_ch_command_works(user, warm_sandbox, ch, tmp_path):
    for words in commands():
        line = " ".join(words)
        added = next((more for start, more in ADDED.items() if line.startswith(start)), "").split()
        if words[0] == "view":
            assert view(words) == 200, line
        elif words[0] == "play":
            assert in_a_process(*words, input="DOWN LEFT\n").returncode == 0, line
        else:
            status, said, errors = ch(*words, *added)
            if cause := next((cause for word, cause in REFUSED.items() if word in words), None):
                assert status, line
                assert cause in said + errors, line
            else:
                assert status == 0, f"{line}\n{said}{errors}"
    assert Run(tmp_path / "runs/a").harness.prompt.endswith("Keep off the grass.")
    assert len(list((tmp_path / "runs/grid/runs").iterdir())) == 12
    assert list((tmp_path / "runs/grid/figures").glob("*.pdf"))


def test_ci_runs_every_other_command():
    others = {" ".join(words) for words in LINES if words[0] != "ch" and not words[-1].startswith("ARGS=")}
    script = re.sub(r"#.*", "", (ROOT / ".ci/run").read_text())
    assert {"make run", "make test"} <= others
    assert [command for command in others if command not in script] == []
