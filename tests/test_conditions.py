"""The paper's five conditions, end to end. The one that uses most of the actors plays on Ray."""

import json
import shutil

import pytest

from ch_ray import api
from ch_ray.errors import UsageError
from tests.playing import DONE, Run, add, call, pass_of, press, scripted, served, together, told

PLAYBOOK = "Hug the walls.\n\n## Current goals\nFind Odo.\n"


def refiner(request):
    edits = {"prompt": call("process_prompt", text=PLAYBOOK), "memory": add("memory", content="Refined.")}
    return edits.get(pass_of(request)[1], DONE) if pass_of(request)[2] == 1 else DONE


SCRIPT = scripted(
    together(call("run_skill", skill_id="hop"), press("UP")),
    together(add("skill", id="hop", code="tools.press_buttons('LEFT')"), add("memory", content="Noted.")),
    refiner=refiner,
)


def test_each_condition_starts_from_its_own_harness_and_lets_only_its_own_editors_edit(serve, tmp_path):
    runs = {}
    for name in ("minimal", "expert", "continual", "bootstrap-frozen", "bootstrap-updating"):
        server, source = serve(SCRIPT), [f"bootstrap={tmp_path / 'continual'}"] * name.startswith("bootstrap")
        api.run(
            *served(server),
            f"harness={name}",
            *source,
            f"cluster={'local' if name == 'bootstrap-updating' else 'inline'}",
            "refiner.warmup=2",
            "limits.steps=3",
            f"out={tmp_path / name}",
        )
        runs[name] = Run(tmp_path / name, server.requests)

    assert {
        name: [each.author for each in run.ledger.lineage.versions[1:]] for name, run in runs.items()
    } == {
        "minimal": [],
        "expert": ["agent"],
        "continual": ["agent", "agent", "refiner"],
        "bootstrap-frozen": [],
        "bootstrap-updating": ["agent", "refiner"],
    }
    assert [run.steps[0].inputs for run in runs.values()] == [["UP"]] * 3 + [["LEFT", "UP"]] * 2
    assert runs["expert"].harness.subagents
    assert "the harness is frozen" in runs["bootstrap-frozen"].outcome(2).text
    for run in (runs["bootstrap-frozen"], runs["bootstrap-updating"]):
        assert run.requests[0].system.endswith("Hug the walls.")
        assert "(from an earlier run): Refined." in told(run.requests[0])
        assert (run.harness.skills["hop"].source, run.harness.skills["hop"].origin) == (
            "agent",
            "run continual, version 3",
        )


@pytest.mark.parametrize("form", ["ch_ray", "authors"])
def test_a_run_starts_from_an_exported_bundle_and_continues_without_it(play, ch, tmp_path, form):
    first, bundle = play(SCRIPT, "limits.steps=2"), tmp_path / "my bundle"
    assert ch("harness", "export", first.path, bundle, "--format", form)[0] == 0
    assert "is not empty" in ch("harness", "export", first.path, bundle)[2]
    settings = ("harness=bootstrap-frozen", f"bootstrap={bundle}")
    assert play(SCRIPT, *settings, "limits.steps=1", out="b").ledger.inputs == ["LEFT", "UP"]
    shutil.rmtree(bundle)
    assert (
        play(SCRIPT, *settings, "limits.steps=2", out="b").harness.skills["hop"].origin == "bundle my bundle"
    )
    assert "the harness is frozen" in ch("harness", "pin", tmp_path / "b", "hop")[2]


@pytest.mark.parametrize(
    ("given", "words"), [((), "needs bootstrap=PATH"), (("bootstrap=nowhere",), "no such folder")]
)
def test_a_bootstrap_needs_its_source(play, given, words):
    with pytest.raises(UsageError, match=words):
        play(SCRIPT, "harness=bootstrap-updating", *given)


def test_a_skill_in_the_authors_manner_walks_lantern(play, tmp_path):
    """Theirs look for these very words in the text, press WAIT, and pass numbers as floats."""
    code = """
state = tools['get_game_state']()
lines = state['state_text'].split('\\n')
rows = list(itertools.takewhile(lambda row: not row.startswith('('), lines[lines.index('ASCII Map:') + 1 :]))
x, y = state['player_position']['x'], state['player_position']['y']
fight = re.search('battle|wild|enemy|fainted|exp', state['state_text'].lower())
calm = 'Game State: overworld' in lines and not fight
if calm and rows[y][x] == 'I' and 'context' not in state:
    tools['press_buttons'](buttons=['WAIT'] + ['UP'] * int(args['y']), reasoning='north', speed='fast')
"""
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs" / "skills.json").write_text(
        json.dumps({"next_id": 1, "entries": {"north": {"code": code}}})
    )
    script = scripted(call("run_skill", skill_id="north", args={"y": 2.0}))
    run = play(script, "harness=bootstrap-frozen", f"bootstrap={tmp_path / 'theirs'}", "limits.steps=1")
    assert run.ledger.inputs == ["WAIT", "UP", "UP"]
