import json
import re
import signal
from pathlib import Path

import pytest

from ch_ray.errors import UsageError
from ch_ray.journal.folder import Folder
from ch_ray.journal.outside import Relayed
from ch_ray.models.protocol import Request, User
from ch_ray.outside.answers import read_answer
from ch_ray.outside.transcript import Transcript
from tests.playing import Run, scripted, served
from tests.processes import launched, wait_for

LEFT = '[{"press_buttons": {"buttons": ["LEFT"]}}]'


@pytest.mark.parametrize(
    "text",
    [
        '[{"act": {"action": "A C"}}]',
        '{"act": {"action": "A C"}}',
        '{"calls": [{"name": "act", "arguments": {"action": "A C"}}]}',
        '{"name": "act", "args": "{\\"action\\": \\"A C\\"}"}',
        "\ufeff- act:\r\n    action: A C\r\n",
        "act: {action: A C}",
        '```json\n[{"act": {"action": "A C"}}]\n```',
        "  ---\n  # A comment.\n  - act:\n      action: A C\n",
    ],
)
def test_each_form_of_a_call_reads_the_same(text):
    [call] = read_answer(text).calls
    assert (call.name, json.loads(call.arguments)) == ("act", {"action": "A C"})


def test_prose_is_text_and_broken_calls_are_refused():
    assert read_answer("Done: nothing to change.").model_dump(exclude_defaults=True) == {
        "text": "Done: nothing to change."
    }
    for broken in (
        '[{"act": ',
        "",
        '[{"a": {}, "b": {}}]',
        "[1]",
        'I move.\n[{"act": {}}]',
        '{"text": "\\ud83d"}',
    ):
        with pytest.raises(UsageError, match="was not sent"):
            read_answer(broken)


def test_yaml_changes_no_text_into_something_else():
    [call] = read_answer("a_tool: {a: 12:30, b: 010, c: no, d: 2026-02-30, e: 5, f: true, g: -1.5}").calls
    assert list(json.loads(call.arguments).values()) == ["12:30", "010", "no", "2026-02-30", 5, True, -1.5]
    assert read_answer("[done]").text == "[done]"


def test_a_section_is_as_before_only_if_it_is_as_it_last_was(tmp_path):
    def show(playbook, step):
        request = Request(system=f"Play.\n# Playbook\n{playbook}", messages=(User(text=f"Step {step}"),))
        text = Transcript(Folder(tmp_path)).text("", Relayed(role="agent", request=request))
        Transcript(Folder(tmp_path)).answered(request)
        return playbook in text

    assert [show(playbook, step) for step, playbook in enumerate(["West.", "West.", "East.", "West."])] == [
        True,
        False,
        True,
        True,
    ]


def test_an_outside_program_plays_every_role_and_is_shown_only_what_is_new(ch, tmp_path):
    hire = "process_subagent: {action: add, entries: {id: a, directive: Look., handler_type: one_step}}"
    send = "execute_custom_subagent: {subagent_id: a}"
    settings = ("model=relay", "refiner.warmup=3", "limits.steps=3", "cluster=inline")
    with launched("run", *settings, f"out={tmp_path}") as process:
        wait_for(lambda: Folder(tmp_path).list("journal"))
        first = ch("relay", tmp_path)[1]
        assert ch("relay", tmp_path)[1] == first
        assert ch("relay", tmp_path, "--answer", LEFT, "--id", "another")[0] == 2
        second = ch("relay", tmp_path, "--answer", LEFT)[1]
        assert "Step 1" in ch("relay", tmp_path, "--full")[1]
        rest = [
            ch("relay", tmp_path, "--answer", answer)[1] for answer in (hire, send, "A rug.", *["Fine."] * 4)
        ]
        assert process.wait(60) == 0
    assert all(words in first for words in ("You are playing", "run_skill:", "Step 1", "how to answer"))
    assert Path(re.search(r"\[frame: (.*)\]", first)[1]).read_bytes().startswith(b"\x89PNG")
    assert [words in second for words in ("Pressed LEFT", "Step 2", "Step 1", "You are playing")] == [
        True,
        True,
        False,
        False,
    ]
    assert [re.search(r"to the (\w+)|$", text)[1] for text in rest] == [
        "agent",
        "subagent",
        *["refiner"] * 4,
        None,
    ]
    assert "[as before]" in rest[3]
    assert "The run is finished" in rest[-1]
    assert (Run(tmp_path).status.model_calls, Run(tmp_path).status.usd) == (8, 0)


def test_an_answer_given_while_the_run_is_dead_is_kept(serve, ch, tmp_path):
    command = (
        "run",
        *served(serve(scripted())),
        "refiner.model=relay",
        "refiner.warmup=1",
        "cluster=inline",
        f"out={tmp_path}",
    )
    with launched(*command) as process:
        wait_for(lambda: Folder(tmp_path).list("journal"))
        request = json.loads(ch("relay", tmp_path, "--json")[1])
        process.signal_group(signal.SIGKILL)
        process.wait()
    assert (request["role"], request["new_conversation"], len(request["messages"])) == ("refiner", True, 1)
    assert "No request waits" in ch("relay", tmp_path, "--answer", "process_prompt: {text: Kept.}")[1]
    with launched(*command):
        while not (after := json.loads(ch("relay", tmp_path, "--json")[1]))["id"]:
            pass
    assert [message["text"] for message in after["messages"]] == ["The prompt is replaced."]
