import json

import pytest

from ch_ray.agent.modules.examination import examine
from ch_ray.agent.settings import AgentSettings
from ch_ray.errors import UsageError
from ch_ray.harness.bundle import read_bundle
from ch_ray.harness.edits import Edit, EditError
from ch_ray.harness.text import from_text
from ch_ray.harness.wishes import by_hand
from ch_ray.journal.folder import Folder
from ch_ray.runner.handwork import post
from ch_ray.sandbox.settings import SandboxSettings
from tests.agent.modules.making import DIARY, QUIET, TELLER, bundle, constant, module
from tests.manual import example
from tests.playing import Run, press, scripted, told

HELLO = ({}, {"text": "Hello."})
WRONG = module("m", "planning", "result = {'text': 'Bye.'}", {}, HELLO)


def planner(code, takes=None, *examples, **fields):
    return module("m", "planning", code, takes, *(examples or [HELLO]), **fields)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (WRONG, 'example 1 fails: result.text is "Bye.", not "Hello."'),
        (planner("result = ("), "SyntaxError on line 1"),
        (planner("tools['press_buttons'](buttons=['A'])"), "The tools are: none"),
        (planner("result = 'Hello.'"), "should be an object"),
        (planner("result = {'text': 3}"), "text should be of type string, not 3"),
        (planner("result = {'text': 'Hello.'}", gives={"action": "string"}), "action is missing"),
        (planner("result = {'text': 'Hello.', 'carry': 1}"), "only a memory module may give `carry`"),
        (planner("result = {'text': 'Hello.', 'withhold': True}"), "only a loop module may give `withhold`"),
        (planner("result = {'text': 'Hello.', 'rest': 'x' * 20000}"), r"16 KB \(agent.result_kb\)"),
        (planner("", {"state": "object"}), "state is missing"),
        (planner("", {}, ({"stat": 1}, {"text": ""})), "has the arg stat, which is not in `takes`"),
        (planner("", {}, ({}, None)), "needs a worked example"),
        (constant("m", "loop", {"withhold": True}), "one that it lets through"),
        (constant("m", "orchestration", {"actions": "UP"}), "actions should be of type array"),
    ],
)
def test_a_module_that_breaks_its_examples_its_interface_or_its_class_is_refused(bad, cause):
    with pytest.raises(EditError, match=f"(?s)^module m: .*{cause}"):
        examine([Edit.put(bad)], SandboxSettings(), AgentSettings())


def test_a_starting_bundle_with_a_failing_example_starts_no_run(play, tmp_path):
    with pytest.raises(UsageError, match="module m: example 1 fails"):
        play(scripted(), bundle(tmp_path, WRONG), out="none")
    assert not (tmp_path / "none" / "journal").exists()


def test_an_edit_by_hand_to_a_live_run_is_examined(play, tmp_path):
    def meddle(request):
        for entry in (WRONG, constant("good", "planning", {"text": "Hello."})):
            post(Folder(tmp_path / "live"), by_hand(0, (Edit.put(entry),)))
        return press("UP")

    run = play(scripted(meddle), QUIET, "limits.steps=2", out="live")
    assert list(run.harness.modules) == ["good"]
    assert told(run.requests[1]).endswith("[good] Hello.")
    assert any("module m: example 1 fails" in each for each in run.status.warnings)


def test_a_module_is_exported_edited_diffed_and_pinned_like_any_entry(play, ch, tmp_path):
    start = bundle(tmp_path, DIARY, TELLER)
    run, folder = play(scripted(), QUIET, start, "limits.steps=2", out="run"), tmp_path / "out"
    ch("harness", "export", run.path, folder)
    assert read_bundle(folder).harness.hash == run.harness.hash
    file = folder / "modules" / "diary.py"
    text = file.read_text()

    file.write_text(text.replace("len(seen)", "len(seen) + 1"))
    status, _, errors = ch("harness", "edit", run.path, "--from", folder)
    assert status == 2
    assert "module diary: example 1 fails: result.count is 3, not 2" in " ".join(errors.split())
    ch("harness", "pin", run.path, "module", "diary")
    assert Run(run.path).ledger.modules.carries == {"diary": ["LEFT"]}

    file.write_bytes(text.replace("len(seen)", "len([*seen])").replace("\n", "\r\n").encode("utf-8-sig"))
    assert "~module diary" in ch("harness", "edit", run.path, "--from", folder, "--force")[1]
    assert "+result = {'carry': seen, 'count': len([*seen])}" in ch("harness", "diff", run.path, 2)[1]
    shown = json.loads(ch("harness", "show", run.path, "--json")[1])["modules"]
    assert (shown["diary"]["module_class"], list(shown)) == ("memory", ["diary", "teller"])
    assert Run(run.path).ledger.modules.carries == {}
    assert (
        "diary, teller left out"
        in ch("harness", "export", run.path, tmp_path / "x", "--format", "authors")[2]
    )


def front(*lines):
    return "".join(f"# {line}\n" for line in ("---", *lines, "---"))


def test_an_optional_type_needs_no_quotes():
    text = front("module_class: memory", "takes: {map: object?, carry: array? }")
    assert from_text("module", "m", text).takes == {"map": "object?", "carry": "array?"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("result = None", "module_class"),
        (front("module_class: planning", "takes: {carry: any}"), "only a memory module may take `carry`"),
        (front("module_class: memory", "takes: {carry: object}"), "null at first"),
        (front("module_class: loop", "replaces_observation: true"), "cannot replace it"),
        (front("module_class: loop", "examples: [{result: &a [*a, *a]}]"), "repeats itself"),
    ],
)
def test_a_file_that_is_no_module_says_why(text, cause):
    with pytest.raises(ValueError, match=cause):
        from_text("module", "m", text)


def test_the_module_in_the_docs_passes_its_examples():
    doors = from_text("module", "doors", example("harness.md", "# module_class:"))
    assert len(doors.examples) == 2
    examine([Edit.put(doors)], SandboxSettings(), AgentSettings())
