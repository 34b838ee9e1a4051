"""The shipped runs open by name, and are what the docs say they are."""

import json

import pytest

from ch_ray import api
from ch_ray.harness.edits import Key
from ch_ray.journal.folder import Folder
from ch_ray.trinity.archive import Archive
from ch_ray.trinity.records import Result
from ch_ray.trinity.standings import round_status
from ch_ray.trinity.transcripts import miscited, read_transcript
from tests.playing import Run
from tests.test_docs import ROOT


@pytest.mark.parametrize("name", ["example", "example-minimal"])
def test_an_example_replays_and_its_figures_are_those_of_the_docs(ch, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    replayed = json.loads(ch("replay", name, "--json")[1])
    run = Run(tmp_path / "runs" / name)
    assert (replayed["presses"], replayed["state_hash"]) == (run.status.presses, run.status.state_hash)
    [badge] = (milestone for milestone in run.status.milestones if milestone.name == "first_badge")
    assert f"| {badge.presses:,} | {badge.step} |" in (ROOT / "docs" / "papers.md").read_text(
        encoding="utf-8"
    )


def test_the_model_wrote_what_it_used_and_the_refiner_touched_all_four_parts(ch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ch("status", "example")
    run = Run(tmp_path / "runs" / "example")
    start, *later = run.ledger.lineage.versions
    refined = {edit.key.kind for version in later if version.author == "refiner" for edit in version.edits}
    used = {called.outcome.used for step in run.steps for called in step.calls}
    assert ([edit.key.kind for edit in start.edits], run.status.hand_edited) == (["prompt"], False)
    assert refined == {"prompt", "subagent", "skill", "memory"}
    assert {Key("skill", "go"), Key("subagent", "adviser")} <= used


def test_an_examples_report_says_that_a_model_played(ch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert ch("report", "example-minimal")[0] == 0
    assert "Model-played" in (tmp_path / "runs" / "example-minimal" / "report.html").read_text(
        encoding="utf-8"
    )


def test_the_example_tree_has_grown_and_its_evidence_is_in_its_episodes(ch, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status = json.loads(ch("status", "example-tree", "--json")[1])
    assert status["about"].startswith("Model-made")
    archive = Archive.read(Folder(tmp_path / "runs" / "example-tree"))
    assert status["rounds"] == [round_status(each).model_dump() for each in archive.rounds]
    totals = [
        sum(each[key] for each in status["rounds"]) for key in ("worlds", "kept", "offers", "inherited")
    ]
    assert (len(status["rounds"]), totals) == (3, [5, 11, 2, 1])
    kept = (archive.folder.child(name) for name in archive.folder.list("runs"))
    episodes = [read_transcript(each, Result.model_validate_json(each.get("result.json"))) for each in kept]
    assert {miscited(change.evidence, episodes) for turn in archive.turns for change in turn.changes} == {
        None
    }


def test_the_example_tree_routes_an_unseen_task_to_modules_that_solve_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = ("task=futoshiki", "player=random", "harness=minimal", "cluster=inline")
    assert api.run(*words, "bootstrap=example-tree").completed
    assert not api.run(*words).completed
